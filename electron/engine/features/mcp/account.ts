import { createHash } from 'node:crypto';
import type {
  FetchLike,
  OAuthClientInformationMixed,
  OAuthDiscoveryState,
  OAuthTokens,
} from '@modelcontextprotocol/client';
import { auth, extractWWWAuthenticateParams, type OAuthClientProvider } from '@modelcontextprotocol/client';
import { Fault, messageOf } from '#shared/errors.ts';
import type { Host } from '../../base/host.ts';
import type { Secrets } from '../../base/secrets.ts';
import { SignInNeeded } from './failures.ts';
import { mcpFetch } from './http-transport.ts';
import { type Granted, listenForRedirect } from './redirect-listener.ts';

interface Deps {
  host: Pick<Host, 'env' | 'keys' | 'openLink'>;
  secrets: Secrets;
}

interface Grant {
  redirectUrl: string;
  client?: OAuthClientInformationMixed;
  tokens?: OAuthTokens;
}

const SIGN_IN_MS = 5 * 60_000;
const REQUEST_MS = 30_000;

/** The OAuth sign-in to one address, shared by all projects: a refresh token is often good for one use only. */
export class Account {
  readonly #deps: Deps;
  readonly #url: string;
  readonly #key: string;
  readonly #send: FetchLike;
  #grant?: Grant;
  /** The last refusal, whose header names the authorization server and the scopes. */
  #challenge?: Response;
  #refreshing?: Promise<void>;
  #signingIn?: AbortController;

  constructor(deps: Deps, url: string) {
    this.#deps = deps;
    this.#url = url;
    this.#send = mcpFetch(deps.host.env);
    // The address can hold an expanded key, and the names in the key store are not encrypted.
    this.#key = `mcp:${createHash('sha256').update(url).digest('hex').slice(0, 32)}`;
    const saved = deps.host.keys.get(this.#key);
    this.#hold(saved ? JSON.parse(saved) : undefined);
  }

  get signedIn(): boolean {
    return this.#grant?.tokens !== undefined;
  }

  /** Sends the token, and refreshes it once if it is refused. Never opens a browser. */
  async fetch(url: string | URL, init?: RequestInit, mayRefresh = true): Promise<Response> {
    const tokens = this.#grant?.tokens;
    const headers = new Headers(init?.headers);
    if (tokens) headers.set('authorization', `Bearer ${tokens.access_token}`);
    const response = await this.#send(url, { ...init, headers });
    const lacksScope =
      response.status === 403 && response.headers.get('www-authenticate')?.includes('insufficient_scope');
    if (response.status !== 401 && !lacksScope) return response;

    this.#challenge = response;
    await response.body?.cancel();
    if (lacksScope || !mayRefresh || !tokens?.refresh_token) throw new SignInNeeded('It needs a sign-in.');
    if (this.#grant?.tokens === tokens) {
      this.#refreshing ??= this.#refresh(this.#grant).finally(() => {
        this.#refreshing = undefined;
      });
      await this.#refreshing;
    }
    return this.fetch(url, init, false);
  }

  async signIn(): Promise<void> {
    const { host } = this.#deps;
    if (!host.openLink) throw new Fault('Signing in needs the Coppice window.');
    this.cancelSignIn();
    const attempt = new AbortController();
    this.#signingIn = attempt;
    const timer = setTimeout(() => attempt.abort(new Fault('The sign-in was not finished in 5 minutes.')), SIGN_IN_MS);
    try {
      const redirect = await listenForRedirect(attempt.signal);
      const grant: Grant = { redirectUrl: redirect.url };
      const provider: OAuthClientProvider = {
        ...providerOf(grant),
        state: () => redirect.state,
        redirectToAuthorization: (page) => {
          if (!/^https?:$/.test(page.protocol)) throw new Fault('Its sign-in page is not a web address.');
          return host.openLink?.(page.href);
        },
      };
      await this.#authorize(provider);
      await this.#authorize(provider, await redirect.granted);
      this.#save(grant);
    } catch (error) {
      if (error instanceof Fault) throw error;
      const cause = messageOf(error).replace(
        /: Invalid OAuth error response.*/s,
        ', and the server does not seem to offer OAuth',
      );
      throw new Fault(`Could not sign in: ${cause}. A token can also go in an Authorization header.`);
    } finally {
      clearTimeout(timer);
      attempt.abort();
    }
  }

  cancelSignIn(): void {
    this.#signingIn?.abort(new Fault('The sign-in was cancelled.'));
  }

  signOut(): void {
    this.cancelSignIn();
    this.#save(undefined);
  }

  async #refresh(stale: Grant): Promise<void> {
    const grant = { ...stale };
    await this.#authorize(providerOf(grant));
    if (this.#grant === stale) this.#save(grant);
  }

  async #authorize(provider: OAuthClientProvider, granted?: Granted): Promise<void> {
    const hints = this.#challenge && extractWWWAuthenticateParams(this.#challenge);
    await auth(provider, {
      serverUrl: this.#url,
      ...granted,
      scope: hints?.scope,
      resourceMetadataUrl: hints?.resourceMetadataUrl,
      fetchFn: (url, init) => this.#send(url, { ...init, signal: AbortSignal.timeout(REQUEST_MS) }),
    });
  }

  #hold(grant: Grant | undefined): void {
    this.#grant = grant;
    for (const secret of [grant?.tokens?.access_token, grant?.tokens?.refresh_token, grant?.client?.client_secret]) {
      this.#deps.secrets.add(secret);
    }
  }

  #save(grant: Grant | undefined): void {
    this.#hold(grant);
    const { keys } = this.#deps.host;
    if (!grant) keys.set(this.#key);
    else if (keys.encrypted()) keys.set(this.#key, JSON.stringify(grant));
  }
}

/** Lets the SDK read and fill in `grant`. */
function providerOf(grant: Grant): OAuthClientProvider {
  let verifier = '';
  let discovered: OAuthDiscoveryState | undefined;
  return {
    redirectUrl: grant.redirectUrl,
    clientMetadata: {
      client_name: 'Coppice',
      application_type: 'native',
      redirect_uris: [grant.redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    clientInformation: () => grant.client,
    saveClientInformation: (client) => void Object.assign(grant, { client }),
    tokens: () => grant.tokens,
    saveTokens: (tokens) => void Object.assign(grant, { tokens }),
    invalidateCredentials: () => void Object.assign(grant, { tokens: undefined }),
    discoveryState: () => discovered,
    saveDiscoveryState: (state) => {
      discovered = state;
    },
    codeVerifier: () => verifier,
    saveCodeVerifier: (next) => {
      verifier = next;
    },
    redirectToAuthorization: () => {},
  };
}
