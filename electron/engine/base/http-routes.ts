// Which proxy a request goes through, and which certificates it trusts. Importing this file loads undici.
import { existsSync, readFileSync, statSync } from 'node:fs';
import tls from 'node:tls';
import { setFlagsFromString } from 'node:v8';
import { type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { Fault } from '#shared/errors.ts';

// undici parses HTTP in WebAssembly. Optimising that takes 100 ms of CPU and 35 MB, and makes no request faster.
setFlagsFromString('--liftoff-only');

const CONNECT_MS = 30_000;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
/** Debian and Arch, Fedora, openSUSE, and Alpine and macOS. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

const dispatchers = new Map<string, Dispatcher>();

/** Connections are shared by all requests that the same variables apply to. */
export function dispatcherFor(url: URL, env: NodeJS.ProcessEnv): Dispatcher {
  const proxy = proxyFor(url, env);
  const noProxy = variable(env, 'no_proxy') ?? '';
  const secure = url.protocol === 'https:' || proxy.startsWith('https:');
  // TCP's own probes find a peer that has vanished, which one on this machine cannot.
  const keepAlive = !LOOPBACK.test(url.hostname);
  const key = JSON.stringify([proxy, noProxy, keepAlive, secure && [env.SSL_CERT_FILE, extraFile(env)]]);
  let dispatcher = dispatchers.get(key);
  if (!dispatcher) {
    const connect = { timeout: CONNECT_MS, keepAlive, secureContext: secure ? trustedContext(env) : undefined };
    dispatcher = new EnvHttpProxyAgent({
      httpProxy: proxy,
      httpsProxy: proxy,
      noProxy,
      // Many proxies open tunnels to port 443 only.
      proxyTunnel: false,
      connect,
      proxyTls: proxy.startsWith('https:') ? connect : undefined,
    });
    dispatchers.set(key, dispatcher);
  }
  return dispatcher;
}

function variable(env: NodeJS.ProcessEnv, name: string): string | undefined {
  return (env[name] || env[name.toUpperCase()])?.trim() || undefined;
}

/** Empty for none. */
export function proxyFor({ protocol, hostname }: URL, env: NodeJS.ProcessEnv): string {
  const name = [protocol === 'https:' ? 'https_proxy' : 'http_proxy', 'all_proxy'].find((one) => variable(env, one));
  const given = name && variable(env, name);
  if (!given || LOOPBACK.test(hostname)) return '';
  const proxy = given.includes('://') ? given.replace(/^socks5h:/i, 'socks5:') : `http://${given}`;
  if (URL.canParse(proxy) && /^(https?|socks5?):/i.test(proxy)) return new URL(proxy).href;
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

function trustedContext(env: NodeJS.ProcessEnv): tls.SecureContext {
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

/** Adds to an error about an unknown certificate how to have it trusted. */
export function withAdvice(error: unknown, env: NodeJS.ProcessEnv): unknown {
  if (!(error instanceof Error && 'code' in error && /SELF_SIGNED|UNABLE_TO_(VERIFY|GET)/.test(String(error.code)))) {
    return error;
  }
  const file = extraFile(env);
  const advice =
    file && certificatesIn(file).length === 0
      ? `NODE_EXTRA_CA_CERTS names ${file}, which is not a file of PEM certificates`
      : "to trust it, add its authority to the system's certificates or to NODE_EXTRA_CA_CERTS";
  return Object.assign(new Error(`${error.message}; ${advice}`, { cause: error }), { code: error.code });
}
