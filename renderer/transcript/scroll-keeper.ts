import type { VirtualizerHandle } from 'virtua';
import { createStore } from 'zustand/vanilla';
import type { Row } from '#shared/transcript-rows.ts';
import type { Feed } from './feed.ts';
import { type Position, positions } from './view-memory.ts';

const AT_BOTTOM_PX = 12;
const LOAD_AHEAD_PX = 600;

/** Decides where a transcript is scrolled to, and loads pages as an edge comes near. */
export class ScrollKeeper {
  readonly store;
  readonly scroller: { current: HTMLDivElement | null } = { current: null };
  readonly list: { current: VirtualizerHandle | null } = { current: null };
  readonly #sessionId: string;
  readonly #feed: Feed;
  #rows: readonly Row[] = [];
  /** Where a jump is heading. It is aimed again if a page arrives before it has settled. */
  #target: (Position & { row?: number }) | undefined;
  #unrefined: Position | undefined;
  #seen = { top: 0, height: 0 };

  constructor(sessionId: string, feed: Feed) {
    this.#sessionId = sessionId;
    this.#feed = feed;
    this.#target = positions.get(sessionId);
    this.store = createStore(() => ({ following: !positions.has(sessionId) }));
  }

  /** Call it after each render that changed the rows. */
  setRows(rows: readonly Row[]): void {
    this.#rows = rows;
    this.#aim();
    this.onResize();
  }

  goTo(position: Position): void {
    this.#setFollowing(false);
    positions.set(this.#sessionId, position);
    this.#target = { ...position };
    this.#unrefined = position;
    this.#aim();
  }

  /** Takes the last jump further into its row, once: the row asks again whenever it is scrolled back into sight. */
  refine(key: string, offset: number): void {
    const jump = this.#unrefined;
    if (jump?.key !== key) return;
    if (offset > 0) this.goTo({ ...jump, offset });
    this.#unrefined = undefined;
  }

  /** Goes back to the place last seen, after the rows have been regrouped. */
  restore(): void {
    const position = positions.get(this.#sessionId);
    if (position) this.goTo(position);
  }

  readonly follow = async (): Promise<void> => {
    this.#target = undefined;
    await this.#feed.show();
    this.#setFollowing(true);
    this.onResize();
  };

  /** Lets a row change its height without the view moving, then follows again if the end is still in sight. */
  hold(): void {
    this.#target = undefined;
    this.#setFollowing(false);
    requestAnimationFrame(() => requestAnimationFrame(() => this.#resumeAtBottom()));
  }

  readonly onResize = (): void => {
    const element = this.scroller.current;
    if (!element) return;
    if (this.store.getState().following) element.scrollTop = element.scrollHeight;
    this.#seen = { top: element.scrollTop, height: element.scrollHeight };
    requestAnimationFrame(() => this.#loadNearEdges());
  };

  readonly onScroll = (): void => {
    const element = this.scroller.current;
    if (!element) return;
    const { scrollTop: top, scrollHeight: height } = element;
    // Rows that turn out smaller than estimated move the view up too, but they change the height.
    if (top < this.#seen.top && height === this.#seen.height && this.#below() > AT_BOTTOM_PX) this.#setFollowing(false);
    else if (top > this.#seen.top && !this.#target) this.#resumeAtBottom();
    this.#seen = { top, height };
    this.#remember();
    this.#loadNearEdges();
  };

  readonly onScrollEnd = (): void => {
    if (this.#target?.row === undefined) return;
    this.#target = undefined;
    this.#resumeAtBottom();
  };

  readonly onWheel = ({ deltaY }: { deltaY: number }): void => {
    this.#target = undefined;
    if (deltaY > 0) this.#resumeAtBottom();
    else if (deltaY < 0 && this.scroller.current?.scrollTop) this.#setFollowing(false);
  };

  #aim(): void {
    const target = this.#target;
    if (!target) return;
    const exact = this.#rows.findIndex(({ key }) => key === target.key);
    const row = exact >= 0 ? exact : this.#rows.findLastIndex(({ index }) => index <= target.index);
    if (row < 0 || row === target.row) return;
    target.row = row;
    this.list.current?.scrollToIndex(row, { offset: exact >= 0 ? target.offset : 0 });
    const element = this.scroller.current;
    // With nothing to scroll there will be no end of scrolling to wait for.
    requestAnimationFrame(() => element && element.scrollHeight <= element.clientHeight && this.onScrollEnd());
  }

  #below(): number {
    const element = this.scroller.current;
    return element ? element.scrollHeight - element.scrollTop - element.clientHeight : 0;
  }

  #resumeAtBottom(): void {
    if (this.#below() <= AT_BOTTOM_PX && this.#feed.store.getState().live) this.#setFollowing(true);
  }

  #setFollowing(following: boolean): void {
    if (following !== this.store.getState().following) this.store.setState({ following });
    if (following) positions.delete(this.#sessionId);
    else this.#remember();
  }

  #remember(): void {
    const list = this.list.current;
    const top = this.scroller.current?.scrollTop;
    if (!list || top === undefined || this.store.getState().following) return;
    const at = list.findItemIndex(top);
    const row = this.#rows[at];
    if (row) positions.set(this.#sessionId, { key: row.key, index: row.index, offset: top - list.getItemOffset(at) });
  }

  #loadNearEdges(): void {
    const { first, live, epoch, error } = this.#feed.store.getState();
    const top = this.scroller.current?.scrollTop;
    if (top === undefined || epoch === 0 || error) return;
    if (first > 0 && top < LOAD_AHEAD_PX) this.#feed.earlier();
    if (!live && this.#below() < LOAD_AHEAD_PX) this.#feed.later();
  }
}
