import { setTimeout as sleep } from 'node:timers/promises';
import type { Figures } from '../figures.ts';
import { ANSWER, type App, call, openSession } from './app.ts';
import { type Model, TOKENS_A_SECOND } from './model.ts';
import { PERIOD, wordAt } from './prose.ts';
import { see } from './stopwatch.ts';
import { cpuDuring } from './usage.ts';

/** At least 20,000. */
const WORDS = 67 * PERIOD;
const HURRIED_A_SECOND = 10_000;

/** Words 601 to 900 and the last 300 are the same text at the same pace. The others are hurried. */
export async function longAnswer(app: App, model: Model): Promise<Figures> {
  const { id } = await call(app, 'sessions.create', { project: app.project, title: 'A long answer' });
  await openSession(app, id);
  await call(app, 'sessions.send', { sessionId: id, text: '%%dictate answer' });

  async function dictate(name: string, count: number, perSecond: number): Promise<void> {
    const words = Array.from({ length: count }, (_, at) => wordAt(at, name));
    await model.order({ type: 'dictate', words: [...words, ` ${name}-ends`], perSecond });
    await see(app, { selector: `${ANSWER} > * > :last-child > :last-child`, text: `${name}-ends` });
  }
  async function costPerToken(name: string): Promise<number> {
    await sleep(1000);
    return (await cpuDuring(app, () => dictate(name, PERIOD, TOKENS_A_SECOND))).allMs / PERIOD;
  }

  // One screenful first: until the text scrolls there is less to draw, and code that is cold would make the start dear.
  await dictate('warm', 2 * PERIOD, 500);
  const start = await costPerToken('head');
  await dictate('body', WORDS - 4 * PERIOD, HURRIED_A_SECOND);
  const end = await costPerToken('tail');
  await model.order({ type: 'end-dictation' });
  await see(app, { selector: `${ANSWER}[aria-busy="false"], ${ANSWER}:not([aria-busy])`, text: 'tail-ends' });
  return {
    '20,000 words: CPU a token at the start, ms': start,
    '20,000 words: CPU a token at the end, ms': end,
    '20,000 words: end, × start': end / start,
  };
}
