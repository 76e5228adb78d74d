const MAX_SUGGESTIONS = 12;

function hasInOrder(text: string, letters: string): boolean {
  let at = 0;
  for (const letter of letters) {
    at = text.indexOf(letter, at) + 1;
    if (at === 0) return false;
  }
  return true;
}

/** Lower is better, and -1 is no match. */
function rank(path: string, query: string): number {
  const name = path.slice(path.lastIndexOf('/') + 1);
  if (!hasInOrder(path, query)) return -1;
  return [name.startsWith(query), name.includes(query), path.includes(query), hasInOrder(name, query), true].indexOf(
    true,
  );
}

/** Matches in a file's name come before those in its folders, and short paths before long ones. */
export function suggestFiles(files: string[], query: string): string[] {
  const wanted = query.normalize().toLowerCase();
  return files
    .map((path) => ({ path, rank: rank(path.normalize().toLowerCase(), wanted) }))
    .filter((file) => file.rank >= 0)
    .sort((a, b) => a.rank - b.rank || a.path.length - b.path.length)
    .slice(0, MAX_SUGGESTIONS)
    .map(({ path }) => path);
}
