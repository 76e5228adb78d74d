// What the optional trials against real programs share: an engine in this process, on scratch folders and a scripted model.
import { setTimeout as sleep } from 'node:timers/promises';
import { Fault } from '#shared/errors.ts';
import { isActive } from '#shared/status.ts';
import { makeScratch } from '#testing/scratch.ts';
import { startModel } from '#testing/scripted-model.ts';
import { createEngine, type Engine } from '../electron/engine/engine.ts';

const PATIENCE_MS = 180_000;

export type Scratch = ReturnType<typeof makeScratch> & { model: Awaited<ReturnType<typeof startModel>> };

export async function until(what: string, holds: () => unknown): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MS; !(await holds()); await sleep(50))
    if (Date.now() > deadline) throw new Fault(`Gave up waiting for ${what}.`);
}

export function confirm(claim: string, holds: unknown): void {
  if (!holds) throw new Fault(`not ok: ${claim}`);
  console.log(`ok: ${claim}`);
}

/** Waits until nothing in the tree is active, allowing whatever it asks. Returns what it asked about. */
export async function supervise({ call }: Engine, treeId: string): Promise<string[]> {
  const asked: string[] = [];
  await until('the tree to go idle', async () => {
    const tree = await call('sessions.tree', { sessionId: treeId });
    for (const { agent, requests } of tree) {
      for (const request of requests) {
        if (request.kind === 'approval') asked.push(`${agent}: ${request.verb} ${request.subject}`);
        await call('requests.answer', { requestIds: [request.id], answer: { kind: 'allow' } });
      }
    }
    return !tree.some(({ status }) => isActive(status));
  });
  return asked;
}

/** `agents` gives the `externalAgents` setting. A failure prints every session's transcript. */
export async function trial(
  agents: (scratch: Scratch) => Promise<object>,
  play: (scratch: Scratch, engine: Engine, leadId: string) => Promise<void>,
): Promise<void> {
  const scratch = { ...makeScratch(), model: await startModel() };
  let engine: Engine | undefined;
  try {
    scratch.configure({ model: 'scripted', externalAgents: await agents(scratch) });
    engine = await createEngine({
      folders: { config: scratch.home, data: scratch.home, user: scratch.user },
      keys: { encrypted: () => false, get: () => undefined, set: () => {} },
      answers: 'everything',
      log: (level, text) => level === 'error' && console.error(text),
      env: { ...scratch.env, OPENAI_BASE_URL: scratch.model.url, OPENAI_API_KEY: 'none' },
    });
    await play(scratch, engine, (await engine.call('sessions.create', { project: scratch.project })).id);
  } catch (error) {
    for (const { id: sessionId, title, status } of (await engine?.call('sessions.list', {})) ?? [])
      console.error(title, JSON.stringify([status, await engine?.call('transcript.events', { sessionId })]));
    throw error;
  } finally {
    await engine?.close();
    scratch.model.close();
    scratch.remove();
  }
}
