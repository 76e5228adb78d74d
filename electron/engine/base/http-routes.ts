// Which proxy a request goes through, and which certificates it trusts.
import { existsSync, readFileSync, statSync } from 'node:fs';
import http from 'node:http';
import type { SecureContext } from 'node:tls';
import { Fault } from '#shared/errors.ts';

/** TCP's own probes find a peer that has vanished, after a minute of silence. */
const KEEP_ALIVE = { keepAlive: true, keepAliveMsecs: 60_000 };
/** Many servers close a connection after five idle seconds, which could cross the next request. */
const IDLE_MS = 4000;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
/** Debian and Arch, Fedora, openSUSE, and Alpine and macOS. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

interface Route {
  agent: http.Agent;
  defaultPort: number;
  secureContext?: SecureContext;
  /** A proxy is sent the request itself, and so needs its whole address. */
  forwarded: boolean;
}

const routes = new Map<string, Promise<Route>>();

/** Connections are shared by all requests that the same variables apply to. */
export function routeTo(url: URL, env: NodeJS.ProcessEnv): Promise<Route> {
  const proxy = proxyFor(url, env);
  const key = JSON.stringify([url.protocol, proxy, env.SSL_CERT_FILE, extraFile(env)]);
  const known = routes.get(key);
  if (known) return known;
  const route = openRoute(url.protocol === 'https:', proxy, env);
  routes.set(key, route);
  route.catch(() => routes.delete(key));
  return route;
}

async function openRoute(secure: boolean, proxy: string, env: NodeJS.ProcessEnv): Promise<Route> {
  const secureContext = secure || proxy.startsWith('https:') ? await trustedContext(env) : undefined;
  const agent = await agentFor(secure, proxy, secureContext);
  // Given to a proxy's agent as it is made, the limit would also end requests that wait for an answer.
  Object.assign((agent as { options?: object }).options ?? {}, { timeout: IDLE_MS });
  return {
    forwarded: !secure && proxy.startsWith('http'),
    agent: Object.assign(agent, { protocol: secure ? 'https:' : 'http:' }),
    defaultPort: secure ? 443 : 80,
    secureContext,
  };
}

async function agentFor(secure: boolean, proxy: string, secureContext?: SecureContext): Promise<http.Agent> {
  if (!proxy) return new (secure ? await import('node:https') : http).Agent(KEEP_ALIVE);
  // With the `h`, the proxy looks the name up, and it may be the only one that can.
  if (proxy.startsWith('socks'))
    return new (await import('socks-proxy-agent')).SocksProxyAgent(proxy.replace(/^\w+/, 'socks5h'), KEEP_ALIVE);
  const options = { ...KEEP_ALIVE, secureContext };
  // Many proxies open tunnels to port 443 only.
  if (!secure) return new (await import('http-proxy-agent')).HttpProxyAgent(proxy, options);
  return new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, options);
}

function variable(env: NodeJS.ProcessEnv, name: string): string | undefined {
  return (env[name] || env[name.toUpperCase()])?.trim() || undefined;
}

function isExempt({ protocol, hostname, port }: URL, env: NodeJS.ProcessEnv): boolean {
  const names = [hostname, `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`];
  const entries =
    variable(env, 'no_proxy')
      ?.toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  const covers = (entry: string): boolean => names.some((name) => `.${name}`.endsWith(entry.replace(/^(\*?\.)?/, '.')));
  return LOOPBACK.test(hostname) || entries.some((entry) => entry === '*' || covers(entry));
}

/** Empty for none. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv): string {
  const name = [url.protocol === 'https:' ? 'https_proxy' : 'http_proxy', 'all_proxy'].find((one) =>
    variable(env, one),
  );
  const given = name && variable(env, name);
  if (!given || isExempt(url, env)) return '';
  const proxy = given.includes('://') ? given : `http://${given}`;
  if (URL.canParse(proxy) && /^(https?|socks(5h?)?):/i.test(proxy)) return new URL(proxy).href;
  // The value can hold a password, so it is not quoted.
  throw new Fault(`${name.toUpperCase()} is not the address of an http, https or socks5 proxy`, 'settings');
}

/** The installed app's runtime deletes `NODE_EXTRA_CA_CERTS`, so its launcher passes that on under another name. */
function extraFile(env: NodeJS.ProcessEnv): string | undefined {
  return env.NODE_EXTRA_CA_CERTS || env.COPPICE_EXTRA_CA_CERTS;
}

function certificatesIn(file: string | undefined): string[] {
  if (!file || !statSync(file, { throwIfNoEntry: false })?.isFile()) return [];
  return readFileSync(file, 'latin1').match(PEM) ?? [];
}

async function trustedContext(env: NodeJS.ProcessEnv): Promise<SecureContext> {
  const { default: tls } = await import('node:tls');
  // Node reads the stores of macOS and Windows from 22.15 on.
  const { rootCertificates, getCACertificates }: typeof tls & { getCACertificates?(type: 'system'): string[] } = tls;
  const all = [
    ...rootCertificates,
    ...(getCACertificates?.('system') ?? []),
    ...certificatesIn(env.SSL_CERT_FILE || SYSTEM_BUNDLES.find(existsSync)),
    ...certificatesIn(extraFile(env)),
  ];
  // Most are in two lists, and each takes time to parse.
  return tls.createSecureContext({ ca: [...new Map(all.map((pem) => [pem.replace(/\s/g, ''), pem])).values()] });
}

/** The error's message, and for an unknown certificate how to have it trusted. */
export function withAdvice({ message, code = '' }: NodeJS.ErrnoException, env: NodeJS.ProcessEnv): string {
  if (!/SELF_SIGNED|UNABLE_TO_(VERIFY|GET)/.test(code)) return message || code;
  const file = extraFile(env);
  return file && certificatesIn(file).length === 0
    ? `${message}; NODE_EXTRA_CA_CERTS names ${file}, which is not a file of PEM certificates`
    : `${message}; to trust it, add its authority to the system's certificates or to NODE_EXTRA_CA_CERTS`;
}
