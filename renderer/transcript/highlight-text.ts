const NAME = 'found';
const MOST_RANGES = 1000;

/** A match may run over several nodes, as it does in highlighted code. */
function rangesOf(root: Element, texts: readonly string[]): Range[] {
  const pattern = new RegExp(texts.map((text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')).join('|'), 'giu');
  const pieces: { node: Node; start: number }[] = [];
  let all = '';
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    pieces.push({ node, start: all.length });
    all += node.textContent;
  }
  return [...all.matchAll(pattern)].slice(0, MOST_RANGES).map(({ 0: found, index: from }) => {
    const to = from + found.length;
    const first = pieces.findLast(({ start }) => start <= from);
    const last = pieces.findLast(({ start }) => start < to);
    const range = new Range();
    if (first) range.setStart(first.node, from - first.start);
    if (last) range.setEnd(last.node, to - last.start);
    return range;
  });
}

/**
 * Paints `text` wherever it is under `root`, without touching what React drew, until the returned function is
 * called. `onFirst` hears once how far below the top of `root` it first is.
 */
export function highlightText(root: Element, text: string, onFirst: (offset: number) => void): () => void {
  let told = false;
  const paint = (): void => {
    const whole = rangesOf(root, [text]);
    // The match may hold Markdown's own marks, which are not drawn.
    const ranges = whole.length > 0 ? whole : rangesOf(root, text.trim().split(/\s+/));
    CSS.highlights.set(NAME, new Highlight(...ranges));
    if (told || !ranges[0]) return;
    told = true;
    onFirst(ranges[0].getBoundingClientRect().top - root.getBoundingClientRect().top);
  };
  paint();
  const observer = new MutationObserver(paint);
  observer.observe(root, { childList: true, subtree: true });
  return () => {
    observer.disconnect();
    CSS.highlights.delete(NAME);
  };
}
