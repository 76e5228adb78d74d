# Workers for `kubectl exec -i coppice-worker-N -- coppice acp`. See docs/machines.md.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: coppice-worker
spec:
  serviceName: coppice-worker
  replicas: 2
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app: coppice-worker }
  template:
    metadata:
      labels: { app: coppice-worker }
    spec:
      automountServiceAccountToken: false
      securityContext: { runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000 }
      containers:
        - name: coppice
          # Built from the Dockerfile beside this file, and pushed to where the cluster can pull it.
          image: coppice
          # The repository starts empty, and gets its history with its first task.
          args:
            - sh
            - -c
            - >-
              git init --quiet project && mkdir -p .config/coppice &&
              printf '{ "model": "%s" }\n' "$MODEL" > .config/coppice/config.jsonc && exec sleep infinity
          # MODEL, OPENAI_BASE_URL and OPENAI_API_KEY.
          envFrom:
            - secretRef: { name: coppice-model }
          resources:
            requests: { cpu: "2", memory: 4Gi }
          volumeMounts:
            - { name: home, mountPath: /home/node }
  volumeClaimTemplates:
    - metadata: { name: home }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 20Gi }
