import { createHash } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { startScriptedMcp } from '#testing/mcp-servers.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { barrier, call } from '#testing/scripted-model.ts';

/** An MCP server that is its own authorization server. It checks PKCE, and each refresh token is good for one use. */
async function startGuardedMcp() {
  const state = { issued: 0, access: '', refresh: '', challenge: '', refuse: false };
  const mcp = await startScriptedMcp({}, (request, response, body) => {
    const url = new URL(request.url ?? '', mcp.origin);
    const json = (value: object, status = 200) =>
      Boolean(response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value)));
    switch (url.pathname) {
      case '/about':
        return json({ resource: mcp.url, authorization_servers: [mcp.origin] });
      case '/.well-known/oauth-authorization-server':
        return json({
          issuer: mcp.origin,
          authorization_endpoint: `${mcp.origin}/authorize`,
          token_endpoint: `${mcp.origin}/token`,
          registration_endpoint: `${mcp.origin}/register`,
          response_types_supported: ['code'],
          code_challenge_methods_supported: ['S256'],
        });
      case '/register':
        return json({ ...JSON.parse(body), client_id: 'client' }, 201);
      case '/authorize': {
        const asked = Object.fromEntries(url.searchParams);
        state.challenge = asked.code_challenge;
        const outcome = state.refuse ? 'error=access_denied' : 'code=granted';
        return Boolean(
          response.writeHead(302, { location: `${asked.redirect_uri}?state=${asked.state}&${outcome}` }).end(),
        );
      }
      case '/token': {
        const form = Object.fromEntries(new URLSearchParams(body));
        const valid = form.code
          ? form.code === 'granted' &&
            createHash('sha256').update(form.code_verifier).digest('base64url') === state.challenge
          : form.refresh_token === state.refresh;
        if (!valid) return json({ error: 'invalid_grant' }, 400);
        state.access = `access-token-${++state.issued}`;
        state.refresh = `refresh-token-${state.issued}`;
        return json({ token_type: 'Bearer', access_token: state.access, refresh_token: state.refresh });
      }
      default:
        if (request.headers.authorization === `Bearer ${state.access}`) return false;
        response.writeHead(401, { 'www-authenticate': `Bearer resource_metadata="${mcp.origin}/about"` }).end();
        return true;
    }
  });
  onTestFinished(mcp.close);
  return { ...mcp, state };
}

async function setUp(encrypted: boolean) {
  const mcp = await startGuardedMcp();
  const saved = new Map<string, string>();
  const forged: number[] = [];
  const rig = await startRig(
    { ...AUTO, mcpServers: { desk: { url: mcp.url } } },
    {
      keys: {
        encrypted: () => encrypted,
        get: (name) => saved.get(name),
        set: (name, key) => void (key ? saved.set(name, key) : saved.delete(name)),
      },
      async openLink(page) {
        const callback = new URL(page).searchParams.get('redirect_uri');
        forged.push((await fetch(`${callback}?state=other&code=wrong`)).status);
        await fetch(page);
      },
    },
  );
  const desk = { project: rig.project, name: 'desk' };
  const stateAfterStart = async () => {
    await rig.call('mcp.restart', desk);
    return (await rig.call('mcp.list', desk)).servers[0].state.kind;
  };
  return { mcp, rig, saved, forged, desk, stateAfterStart };
}

test('a sign-in survives a restart, and agents whose token has expired refresh it once between them', async () => {
  const { mcp, rig, saved, forged, desk, stateAfterStart } = await setUp(true);
  expect(await stateAfterStart()).toBe('needs-sign-in');
  expect(forged).toEqual([]);
  await rig.call('mcp.signIn', desk);
  expect(forged).toEqual([400]);

  await rig.restart();
  expect(await stateAfterStart()).toBe('ready');
  mcp.state.access = 'expired';
  const together = barrier(4);
  rig.model.script(({ step }) => (step > 0 ? undefined : together().then(() => call(['mcp__desk__hello', {}]))));
  const ids = await Promise.all([1, 2, 3, 4].map(() => rig.run()));
  expect(ids.map((id) => rig.events(id, 'result')[0].result.output)).toEqual(Array(4).fill('ran hello'));
  expect(mcp.state.issued).toBe(2);
  expect(rig.engine.core.secrets.redact(mcp.state.refresh)).toBe('[key removed]');

  Object.assign(mcp.state, { access: 'revoked', refresh: 'revoked' });
  expect(await stateAfterStart()).toBe('needs-sign-in');
  await rig.call('mcp.signIn', desk);
  await rig.call('mcp.signOut', desk);
  expect([await stateAfterStart(), saved.size]).toEqual(['needs-sign-in', 0]);
});

test('a refused sign-in says why, and without encryption no token is saved', async () => {
  const { mcp, rig, saved, desk, stateAfterStart } = await setUp(false);
  mcp.state.refuse = true;
  await expect(rig.call('mcp.signIn', desk)).rejects.toThrow('The sign-in was refused: access_denied');
  mcp.state.refuse = false;
  await rig.call('mcp.signIn', desk);
  expect([await stateAfterStart(), saved.size]).toEqual(['ready', 0]);
  expect(await rig.call('mcp.list', desk)).toMatchObject({ keepsSignIns: false, servers: [{ signedIn: true }] });
});
