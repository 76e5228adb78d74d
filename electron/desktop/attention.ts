import { app, type BrowserWindow, Notification, nativeImage } from 'electron';
import type { Need } from '#shared/needs.ts';
import type { SessionCounts } from './session-counts.ts';
import { ICON } from './window.ts';

/** Siblings tend to ask together, and get one notification between them. */
const GATHER_MS = 300;
const MAX_BODY_CHARS = 200;

const idOf = ({ key, since }: Need): string => `${since} ${key}`;

function textOf(need: Need): string {
  if (need.kind === 'interruption') return 'Was interrupted, and can be resumed.';
  if (need.kind !== 'request') return need.cause;
  const { request } = need;
  if (request.kind === 'approval') return `Wants to ${request.verb} ${request.subject}`;
  return request.kind === 'question' ? request.question : `Has a plan: ${request.plan.summary}`;
}

/** The notification and the badge, which show only while the window is not in front. */
export class Attention {
  readonly #counts: SessionCounts;
  readonly #window: () => BrowserWindow | undefined;
  readonly #open: (sessionId: string) => void;
  #known: Set<string>;
  #timer: NodeJS.Timeout | undefined;
  #badge = 0;
  #shown: { notification: Notification; needId: string } | undefined;

  constructor(counts: SessionCounts, window: () => BrowserWindow | undefined, open: (sessionId: string) => void) {
    this.#counts = counts;
    this.#window = window;
    this.#open = open;
    this.#known = new Set(counts.needs().map(idOf));
    app.on('browser-window-focus', () => this.refreshSoon());
    app.on('browser-window-blur', () => this.refreshSoon());
    app.on('window-all-closed', () => this.refreshSoon());
  }

  refreshSoon(): void {
    this.#timer ??= setTimeout(() => this.#refresh(), GATHER_MS);
  }

  #refresh(): void {
    const needs = this.#counts.needs();
    const unseen = this.#window()?.isFocused() ? [] : needs;
    const waits = (needId: string): boolean => unseen.some((need) => idOf(need) === needId);
    const first = unseen.find((need) => !this.#known.has(idOf(need)));
    this.#known = new Set(needs.map(idOf));
    this.#timer = undefined;
    this.#setBadge(unseen.length);
    if (this.#shown && (first || !waits(this.#shown.needId))) {
      this.#shown.notification.close();
      this.#shown = undefined;
    }
    if (first) this.#notify(first, unseen.length - 1);
  }

  #notify(need: Need, others: number): void {
    const [sessionId] = need.sessionIds;
    const body = `${textOf(need).slice(0, MAX_BODY_CHARS)}${others > 0 ? `\nand ${others} more` : ''}`;
    const notification = new Notification({
      title: `${this.#counts.sessions.get(sessionId)?.title} needs you`,
      // Linux notification servers read the body as markup.
      body: process.platform === 'linux' ? body.replaceAll('&', '&amp;').replaceAll('<', '&lt;') : body,
      icon: process.platform === 'darwin' ? undefined : ICON,
    });
    notification.on('click', () => this.#open(sessionId));
    // macOS refuses the notifications of an app that is not signed.
    notification.on('failed', () => app.dock?.bounce('critical'));
    notification.show();
    // Held, too, because one that has been collected no longer reports its click.
    this.#shown = { notification, needId: idOf(need) };
    if (process.platform !== 'darwin') this.#window()?.flashFrame(true);
  }

  #setBadge(count: number): void {
    if (count === this.#badge) return;
    this.#badge = count;
    if (process.platform === 'win32') this.#window()?.setOverlayIcon(count ? amberDot() : null, `${count} waiting`);
    else app.setBadgeCount(count);
    if (count === 0) this.#window()?.flashFrame(false);
  }
}

function amberDot(): Electron.NativeImage {
  const size = 32;
  const pixels = Buffer.alloc(size * size * 4);
  for (let at = 0; at < size * size; at++) {
    if (Math.hypot((at % size) - 15.5, Math.floor(at / size) - 15.5) < 14) pixels.writeUInt32LE(0xfff59e0b, at * 4);
  }
  return nativeImage.createFromBitmap(pixels, { width: size, height: size, scaleFactor: 2 });
}
