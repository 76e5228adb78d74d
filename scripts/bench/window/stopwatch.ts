// The clocks run inside the app. "Painted" is the first task after the page's thread has finished the frame.
import assert from 'node:assert/strict';
import { type App, COMPOSER, xdotool } from './app.ts';

/** An element that matches `selector`, holds `text` and is on screen. */
export interface Sight {
  selector: string;
  text?: string;
}

interface Sighting {
  /** By the wall clock. */
  paintedAt: number;
  /** Undefined if no key, click or edit came first. */
  sinceInputMs?: number;
  frames: number;
}

/** Runs in the page. The promise is boxed so that the caller can act once the watch has begun. */
function watchFor({ selector, text = '' }: Sight): { seen: Promise<Sighting> } {
  const watching = new AbortController();
  let inputAt: number | undefined;
  const note = (event: Event): void => {
    if (!(event instanceof KeyboardEvent && ['Control', 'Alt'].includes(event.key))) inputAt ??= event.timeStamp;
  };
  for (const type of ['keydown', 'pointerdown', 'beforeinput'])
    addEventListener(type, note, { capture: true, signal: watching.signal });
  const shows = (element: Element): boolean => {
    if (!element.textContent?.includes(text) || !element.checkVisibility({ visibilityProperty: true })) return false;
    const { top, bottom } = element.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  };
  const deadline = performance.now() + 60_000;
  const seen = async (): Promise<Sighting> => {
    let frames = 0;
    for (; ![...document.querySelectorAll(selector)].some(shows); frames++) {
      if (performance.now() > deadline) throw new Error(`No ${selector} with "${text}" came into view.`);
      await new Promise(requestAnimationFrame);
    }
    await new Promise((done) => setTimeout(done));
    const now = performance.now();
    return { paintedAt: performance.timeOrigin + now, sinceInputMs: inputAt && now - inputAt, frames };
  };
  return { seen: seen().finally(() => watching.abort()) };
}

export async function see({ page }: App, sight: Sight, act?: () => Promise<unknown>): Promise<Sighting> {
  const watch = await page.evaluateHandle(watchFor, sight);
  await act?.();
  return watch.evaluate(({ seen }) => seen).finally(() => watch.dispose());
}

/** From the input that `act` sends to the paint that shows `sight`. */
export async function timeToSee(app: App, sight: Sight, act: () => Promise<unknown>): Promise<number> {
  const { sinceInputMs, frames } = await see(app, sight, act);
  assert.ok(frames > 0 && sinceInputMs, `${sight.selector} with "${sight.text}" was there before the input`);
  return sinceInputMs;
}

/** A fast typist's gap between keys, and half of it. Neither is a multiple of a frame, so keys fall on every part of one. */
export const KEY_GAPS_MS = [107, 53];

/** Types into the composer, and returns the time from each key to the paint of its letter. */
export async function timeKeys({ page }: App, keys: number, gapMs = 53): Promise<number[]> {
  const text = 'please look at the other file as well '.repeat(keys).slice(0, keys);
  const composer = page.locator(COMPOSER);
  await composer.fill('');
  const watch = await composer.evaluateHandle((field) => {
    const times: Promise<number>[] = [];
    const watching = new AbortController();
    let pressedAt = Number.NaN;
    const painted = async (since: number): Promise<number> => {
      await new Promise(requestAnimationFrame);
      await new Promise((done) => setTimeout(done));
      return performance.now() - since;
    };
    const press = ({ timeStamp }: Event): void => {
      pressedAt = timeStamp;
    };
    field.addEventListener('keydown', press, { signal: watching.signal });
    field.addEventListener('input', () => times.push(painted(pressedAt)), { signal: watching.signal });
    return { times, watching };
  });
  // xdotool spends half of its delay on each key.
  await xdotool('type', '--delay', 2 * gapMs, text);
  await page.waitForFunction(([{ times }, keys]) => times.length >= keys, [watch, keys] as const, { polling: 100 });
  const times = await watch.evaluate(({ times, watching }) => Promise.all(times).finally(() => watching.abort()));
  assert.equal(await composer.inputValue(), text, 'the composer lost keys');
  await Promise.all([watch.dispose(), composer.fill('')]);
  return times;
}

export interface LongestTasks {
  /** 0 if none reached 50 ms, the shortest that Chromium reports. */
  renderer: number;
  /** The longest gap between the ticks of a 5 ms timer, which no task can exceed. */
  main: number;
}

/** Returns the function that ends the watch. */
export async function watchTasks({ page, electron }: App): Promise<() => Promise<LongestTasks>> {
  const renderer = await page.evaluateHandle(async () => {
    const durations: number[] = [];
    const observer = new PerformanceObserver((list) => durations.push(...list.getEntries().map((e) => e.duration)));
    observer.observe({ type: 'longtask' });
    setTimeout(() => {
      for (const end = performance.now() + 60; performance.now() < end; );
    });
    for (let tries = 0; durations.length === 0; tries++) {
      if (tries === 100) throw new Error('A long task that was made on purpose went unnoticed.');
      await new Promise((done) => setTimeout(done, 50));
    }
    durations.length = 0;
    return () => {
      observer.disconnect();
      return Math.max(0, ...durations);
    };
  });
  const main = await electron.evaluateHandle(() => {
    let [last, longest] = [performance.now(), 0];
    const timer = setInterval(() => {
      longest = Math.max(longest, performance.now() - last);
      last = performance.now();
    }, 5);
    return () => {
      clearInterval(timer);
      return longest;
    };
  });
  return async () => ({ renderer: await renderer.evaluate((end) => end()), main: await main.evaluate((end) => end()) });
}
