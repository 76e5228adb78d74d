import picomatch from 'picomatch';

/** Tests relative paths as an ignore file would: a glob without a slash matches a name at any depth. */
export function globMatcher(glob: string | null | undefined): (path: string) => boolean {
  if (!glob) return () => true;
  if (glob.startsWith('!')) {
    const excluded = globMatcher(glob.slice(1));
    return (path) => !excluded(path);
  }
  const bare = glob.normalize().replace(/\/$/, '');
  const anchored = bare.includes('/') ? bare.replace(/^\.?\//, '') : `**/${bare}`;
  const matches = picomatch([anchored, `${anchored}/**`], { dot: true });
  return (path) => matches(path.normalize());
}
