const NAME = 'found';

function rangesOf(root: Element, texts: readonly string[]): Range[] {
  const pattern = new RegExp(texts.map((text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')).join('|'), 'giu');
  const ranges: Range[] = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    for (const { 0: found, index } of node.textContent?.matchAll(pattern) ?? []) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + found.length);
      ranges.push(range);
    }
  }
  return ranges;
}

/**
 * Paints `text` wherever it is under `root`, without touching what React drew, until the returned function is
 * called. `onFirst` hears once how far below the top of `root` it first is.
 */
export function highlightText(root: Element, text: string, onFirst: (offset: number) => void): () => void {
  let told = false;
  const paint = (): void => {
    const whole = rangesOf(root, [text]);
    // Markup can part the words of a match.
    const ranges = whole.length > 0 ? whole : rangesOf(root, text.trim().split(/\s+/));
    CSS.highlights.set(NAME, new Highlight(...ranges.slice(0, 1000)));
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
