import picomatch from 'picomatch';

/** Brackets as in `app/(admin)` or `notes (1).txt`, which picomatch would take for a group. */
const PLAIN_BRACKETS = /(?<![\\?*+@!])\(([^()|\\]*)\)/g;

/** Tests for a path that the glob matches whole, or one under such a path. */
export function coveringMatcher(glob: string): (path: string) => boolean {
  const pattern = glob.normalize().replace(PLAIN_BRACKETS, '\\($1\\)');
  const matches = picomatch([pattern, `${pattern.replace(/\/$/, '')}/**`], { dot: true });
  return (path) => matches(path.normalize());
}

/** Tests relative paths as an ignore file would: a glob without a slash matches a name at any depth. */
export function globMatcher(glob: string | null | undefined): (path: string) => boolean {
  if (!glob || /^\.?\/?$/.test(glob)) return () => true;
  if (glob.startsWith('!')) {
    const excluded = globMatcher(glob.slice(1));
    return (path) => !excluded(path);
  }
  const bare = glob.replace(/\/$/, '');
  return coveringMatcher(bare.includes('/') ? bare.replace(/^\.?\//, '') : `**/${bare}`);
}
