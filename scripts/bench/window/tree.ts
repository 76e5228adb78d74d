import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Session } from '#shared/session.ts';
import { ANSWER, type App, call, openSession, pointAt, xdotool } from './app.ts';
import type { Model } from './model.ts';
import { timeToSee } from './stopwatch.ts';

export const AGENTS = 50;
/** The tree shows this many children without scrolling. */
const IN_VIEW = 10;

export interface RunningTree {
  leadId: string;
  children: Session[];
  /** Has every agent report, and checks that each token that was sent is accounted for. */
  finish(): Promise<void>;
}

let trees = 0;

/** Starts a lead, opens it, and waits until all its children are streaming. */
export async function startTree(app: App, model: Model, width: number): Promise<RunningTree> {
  const name = `t${trees++}`;
  const sentBefore = await model.order({ type: 'count' });
  const lead = await call(app, 'sessions.create', { project: app.project, title: name });
  await openSession(app, lead.id);
  await call(app, 'sessions.send', { sessionId: lead.id, text: `%%lead ${name} ${width}` });

  async function untilAll(kind: 'working' | 'done'): Promise<Session[]> {
    for (const deadline = Date.now() + 30_000; ; ) {
      await sleep(1000);
      const tree = (await call(app, 'sessions.list', {})).filter(({ treeId }) => treeId === lead.id);
      const children = tree.filter(({ parentId }) => parentId);
      const waitedFor = kind === 'done' ? tree : children;
      if (children.length === width && waitedFor.every(({ status }) => status.kind === kind)) return children;
      const states = new Set(tree.map(({ status }) => JSON.stringify(status)));
      assert.ok(Date.now() < deadline, `${width} agents were never all ${kind}: ${[...states].join(', ')}`);
    }
  }

  return {
    leadId: lead.id,
    children: await untilAll('working'),
    finish: async () => {
      await model.order({ type: 'report' });
      const received = (await untilAll('done')).reduce((sum, { usage }) => sum + usage.output, 0);
      assert.equal(received, (await model.order({ type: 'count' })) - sentBefore, 'replies were lost');
    },
  };
}

/** Clicks from child to child, and returns the time from each click to the paint of that child's own words. */
export async function timeSwitches(app: App, { children }: RunningTree, count: number): Promise<number[]> {
  const times: number[] = [];
  for (let turn = 0; turn < count; turn++) {
    const child = children[turn % Math.min(IN_VIEW, children.length)];
    assert.ok(child);
    await pointAt(app, child.id);
    await sleep(200);
    times.push(await timeToSee(app, { selector: ANSWER, text: child.title }, () => xdotool('click', 1)));
  }
  return times;
}
