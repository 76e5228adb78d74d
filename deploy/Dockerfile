# From the project's root: docker build -f deploy/Dockerfile -t coppice .
FROM node:24-bookworm-slim AS build
WORKDIR /coppice
COPY . .
RUN npm ci --ignore-scripts && npm pack

FROM node:24-bookworm-slim
# Add what your project's commands need.
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates git openssh-client tini \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /coppice/coppice-*.tgz /tmp/
RUN npm install --global --omit=peer /tmp/coppice-*.tgz && rm /tmp/coppice-*.tgz
USER node
WORKDIR /home/node
ENTRYPOINT ["tini", "--"]
CMD ["coppice", "serve"]
