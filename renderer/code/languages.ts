const ALIASES = {
  c: 'h cpp cc cxx hpp c++',
  csharp: 'cs c#',
  css: 'scss less',
  diff: 'patch',
  docker: 'dockerfile',
  go: 'golang',
  html: 'htm vue svelte',
  java: '',
  jsonc: 'json json5 jsonl',
  kotlin: 'kt kts',
  markdown: 'md mdx',
  php: '',
  python: 'py pyi',
  ruby: 'rb',
  rust: 'rs',
  shellscript: 'sh bash zsh shell console',
  sql: '',
  swift: '',
  toml: '',
  tsx: 'js jsx mjs cjs javascript',
  typescript: 'ts mts cts',
  xml: 'svg plist',
  yaml: 'yml',
};

export type Language = keyof typeof ALIASES;

function isLanguage(name: string): name is Language {
  return Object.hasOwn(ALIASES, name);
}

/** The grammar for a code fence's tag or a file's path. */
export function languageOf(tagOrPath: string): Language | undefined {
  const name = tagOrPath
    .toLowerCase()
    .split(/[./\\]/)
    .at(-1);
  if (!name) return undefined;
  return Object.keys(ALIASES)
    .filter(isLanguage)
    .find((language) => language === name || ALIASES[language].split(' ').includes(name));
}
