import { expect, onTestFinished, test, vi } from 'vitest';
import { startScriptedMcp } from '#testing/mcp-servers.ts';
import { Link } from './link.ts';

test('one slow call does not cost the link, but a server that answers no ping does', async () => {
  const mcp = await startScriptedMcp({ 'tools/call': () => undefined, ping: () => undefined });
  const lost = vi.fn();
  const link = new Link(
    { url: mcp.url, headers: {}, env: {} },
    { log() {}, notification() {}, lost },
    { stateless: false, elicits: false },
  );
  onTestFinished(() => {
    vi.useRealTimers();
    mcp.close();
  });
  await link.open(60);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });

  const slow = expect(link.request('tools/call', {}, { seconds: 2 })).rejects.toThrow('within 2 s');
  await vi.advanceTimersByTimeAsync(2000);
  await slow;
  expect(await link.request('tools/list', {}, { seconds: 2 })).toMatchObject({ tools: [{ name: 'hello' }] });
  expect(lost).not.toHaveBeenCalled();

  const waiting = expect(link.request('tools/call', {}, { seconds: 600 })).rejects.toThrow('stopped answering');
  await vi.advanceTimersByTimeAsync(10_000);
  await waiting;
  expect(lost).toHaveBeenCalledOnce();
});
