import { expect, onTestFinished } from 'vitest';
import type { SessionEvent } from '#shared/events.ts';
import { isActive } from '#shared/status.ts';
import type { Host } from '../electron/engine/base/host.ts';
import { type Engine, openEngine } from '../electron/engine/engine.ts';
import { makeScratch } from './scratch.ts';
import { startModel } from './scripted-model.ts';

/** Settings under which nothing is asked, for a test that runs commands and is not about approvals. */
export const AUTO = { permissions: { mode: 'auto' } };

/** The real engine in this process, on scratch folders and a scripted model. An error that it logs fails the test. */
export async function startRig(settings: object = {}, overrides: Partial<Host> = {}) {
  const scratch = makeScratch();
  const model = await startModel();
  scratch.configure({ model: 'scripted', ...settings });
  const keys = new Map<string, string | undefined>();
  const errors: string[] = [];
  const host: Host = {
    folders: { config: scratch.home, data: scratch.home, user: scratch.user },
    keys: { encrypted: () => true, get: (name) => keys.get(name), set: (name, key) => void keys.set(name, key) },
    answers: 'everything',
    log: (level, text) => level === 'error' && errors.push(text),
    ...overrides,
    env: { ...scratch.env, OPENAI_BASE_URL: model.url, OPENAI_API_KEY: 'sk-test-0123456789', ...overrides.env },
  };
  const rig = {
    ...scratch,
    model,
    host,
    /** What the engine has logged as errors. A test that expects one takes it out. */
    errors,
    engine: await openEngine(host),
    call: ((name, input) => rig.engine.call(name, input)) as Engine['call'],
    session: (id: string) => rig.engine.core.store.get(id),
    children: (id: string) => rig.engine.core.store.children(id),
    events: <Type extends SessionEvent['type']>(id: string, ...types: Type[]) =>
      rig.engine.core.store.events(id, ...types),
    /** Every request that waits for the person. */
    requests: () => rig.engine.core.store.all().flatMap((session) => session.requests),
    /** Starts a root with this prompt, and returns its id. */
    async start(text = 'Begin.', options: object = {}) {
      const { id } = await rig.call('sessions.create', { project: scratch.project, ...options });
      await rig.call('sessions.send', { sessionId: id, text });
      return id;
    },
    /** Waits until nothing in the tree is active. */
    async idle(id: string) {
      const active = () => rig.engine.core.store.subtree(id).filter(({ status }) => isActive(status));
      await expect.poll(() => active().map(({ title, status }) => ({ title, status }))).toEqual([]);
      expect(model.flaws).toEqual([]);
    },
    async run(text?: string, options?: object) {
      const id = await rig.start(text, options);
      await rig.idle(id);
      return id;
    },
    async restart() {
      await rig.engine.close();
      rig.engine = await openEngine(host);
    },
  };
  onTestFinished(async () => {
    await rig.engine.close();
    model.close();
    scratch.remove();
    expect(errors).toEqual([]);
  });
  return rig;
}
