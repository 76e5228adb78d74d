import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Figures, median } from '../figures.ts';
import { ANSWER, type App, pointAt, type Site, withApp, xdotool } from './app.ts';
import { LONG_TURNS, SESSIONS, turnWord } from './homes.ts';
import { see, timeToSee } from './stopwatch.ts';

const STARTS = 2;
const OPTION = '[role="option"]';

/** From asking for the process to the paint of the tree's row with this text. The composer is drawn before the rows. */
async function timeStart(site: Site, home: string, row: string, tries = 10): Promise<number> {
  assert.ok(tries > 0, 'the window was ready before the watch began, ten times running');
  const took = await withApp(site, home, async (app) => {
    const { paintedAt, frames } = await see(app, { selector: '[role="treeitem"]', text: row });
    // A window that was ready before the watch began gives only an upper bound, so that start does not count.
    return frames > 0 ? paintedAt - app.launchedAt : undefined;
  });
  return took ?? timeStart(site, home, row, tries - 1);
}

export async function startUp(site: Site, emptyHome: string, fullHome: string): Promise<Figures> {
  const empty: number[] = [];
  const full: number[] = [];
  for (let turn = 0; turn < STARTS; turn++) {
    empty.push(await timeStart(site, emptyHome, 'project'));
    full.push(await timeStart(site, fullHome, `Session ${SESSIONS}`));
  }
  return {
    'start-up, empty home, ms': median(empty),
    'start-up, 1,000 sessions, ms': median(full),
    'start-up, × empty home': median(full) / median(empty),
  };
}

/** Each is timed on its first use after a start. */
export async function longSession(app: App, sessionId: string): Promise<Figures> {
  const first = turnWord(SESSIONS, 0);
  const last = turnWord(SESSIONS, LONG_TURNS - 1);
  await pointAt(app, sessionId);
  await sleep(500);
  const open = await timeToSee(app, { selector: ANSWER, text: last }, () => xdotool('click', 1));
  await sleep(300);
  const list = await timeToSee(app, { selector: OPTION, text: last }, () => xdotool('key', 'ctrl+alt+g'));
  await see(app, { selector: `${OPTION}[aria-selected="true"]`, text: first }, () => xdotool('key', 'Up'));
  await sleep(300);
  const prompt = { selector: 'article[aria-label="Your message"]', text: first };
  const jump = await timeToSee(app, prompt, () => xdotool('key', 'Return'));
  return {
    '10,000 messages: opening, ms': open,
    '10,000 messages: listing the prompts, ms': list,
    '10,000 messages: jumping to the first, ms': jump,
  };
}

export async function searchEverything(app: App): Promise<Figures> {
  async function search(text: string): Promise<number> {
    await see(app, { selector: 'input[aria-label="Search everything…"]' }, () => xdotool('key', 'ctrl+shift+f'));
    await sleep(300);
    const ms = await timeToSee(app, { selector: `${OPTION} mark`, text }, () => app.page.keyboard.insertText(text));
    await xdotool('key', 'Escape');
    await app.page.getByRole('dialog').waitFor({ state: 'detached' });
    return ms;
  }
  return {
    'searching for a rare word, ms': await search(turnWord(1, 0)),
    'searching for a prefix that every answer holds, ms': await search('re'),
  };
}
