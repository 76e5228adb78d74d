const NAME = 'found';

function rangesOf(root: Element, words: readonly string[]): Range[] {
  const pattern = new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')).join('|'), 'giu');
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
 * Paints `words` wherever they are under `root`, without touching what React drew, until the returned function is
 * called. `onFirst` hears once how far below the top of `root` the first of them is.
 */
export function highlightWords(root: Element, words: readonly string[], onFirst: (offset: number) => void): () => void {
  let told = false;
  const paint = (): void => {
    const ranges = rangesOf(root, words);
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
