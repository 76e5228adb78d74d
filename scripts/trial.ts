// What the optional trials against real programs share: an engine in this process, on scratch folders and a scripted model.
import { setTimeout as sleep } from 'node:timers/promises';
import { Fault } from '#shared/errors.ts';
import { isActive } from '#shared/status.ts';
import { makeScratch } from '#testing/scratch.ts';
import { startModel } from '#testing/scripted-model.ts';
import { createEngine, type Engine } from '../electron/engine/engine.ts';

const PATIENCE_MS = 180_000;

type Stage = ReturnType<typeof makeScratch> & { model: Awaited<ReturnType<typeof startModel>> };

export async function until(what: string, holds: () => unknown): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MS; !(await holds()); await sleep(50))
    if (Date.now() > deadline) throw new Fault(`Gave up waiting for ${what}.`);
}

export function confirm(claim: string, holds: unknown): void {
  if (!holds) throw new Fault(`not ok: ${claim}`);
  console.log(`ok: ${claim}`);
}

/** Waits until nothing in the tree is active, allowing whatever it asks. Returns what it asked about. */
export async function supervise({ core: { store }, call }: Engine, treeId: string): Promise<string[]> {
  const asked: string[] = [];
  await until('the tree to go idle', async () => {
    for (const { agent, requests } of store.subtree(treeId)) {
      for (const request of requests) {
        if (request.kind === 'approval') asked.push(`${agent}: ${request.verb} ${request.subject}`);
        await call('requests.answer', { requestIds: [request.id], answer: { kind: 'allow' } });
      }
    }
    return !store.subtree(treeId).some(({ status }) => isActive(status));
  });
  return asked;
}

/** `agents` gives the `externalAgents` setting. A failure prints every session's transcript. */
export async function trial(
  agents: (stage: Stage) => Promise<object>,
  play: (stage: Stage, engine: Engine, leadId: string) => Promise<void>,
): Promise<void> {
  const stage = { ...makeScratch(), model: await startModel() };
  let engine: Engine | undefined;
  try {
    stage.configure({ model: 'scripted', externalAgents: await agents(stage) });
    engine = await createEngine({
      folders: { config: stage.home, data: stage.home, user: stage.user },
      keys: { encrypted: () => false, get: () => undefined, set: () => {} },
      answers: 'everything',
      log: (level, text) => level === 'error' && console.error(text),
      env: { ...stage.env, OPENAI_BASE_URL: stage.model.url, OPENAI_API_KEY: 'none' },
    });
    await play(stage, engine, (await engine.call('sessions.create', { project: stage.project })).id);
  } catch (error) {
    const store = engine?.core.store;
    for (const { id, title, status } of store?.all() ?? [])
      console.error(title, JSON.stringify([status, store?.events(id, 'reply', 'result', 'notice')]));
    throw error;
  } finally {
    await engine?.close();
    stage.model.close();
    stage.remove();
  }
}
