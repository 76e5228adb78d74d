import type { Agent, AgentOptions } from 'node:http';

function variable(env: NodeJS.ProcessEnv, name: string): string | undefined {
  return env[name] || env[name.toUpperCase()];
}

function isExempt({ hostname, port, protocol }: URL, noProxy: string): boolean {
  if (/^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)) return true;
  return noProxy.split(/[\s,]+/).some((entry) => {
    if (entry === '*') return true;
    const [, host, only] = /^\*?\.?(.+?)(?::(\d+))?$/.exec(entry.toLowerCase()) ?? [];
    if (!host || (only && only !== (port || (protocol === 'https:' ? '443' : '80')))) return false;
    return hostname === host || hostname.endsWith(`.${host}`);
  });
}

/** The agent that `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY` call for, if any. */
export async function proxyAgent(url: URL, env: NodeJS.ProcessEnv, options: AgentOptions): Promise<Agent | undefined> {
  const secure = url.protocol === 'https:';
  const given = variable(env, secure ? 'https_proxy' : 'http_proxy') ?? variable(env, 'all_proxy');
  if (!given || isExempt(url, variable(env, 'no_proxy') ?? '')) return undefined;
  const proxy = given.includes('://') ? given : `http://${given}`;
  if (!/^https?:/i.test(proxy)) throw new Error('only http and https proxies are supported');
  return secure
    ? new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, options)
    : new (await import('http-proxy-agent')).HttpProxyAgent(proxy, options);
}
