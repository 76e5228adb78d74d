import { createCssVariablesTheme, createHighlighterCoreSync, type LanguageInput } from 'shiki/core';
import { createJavaScriptRegexEngine } from 'shiki/engine/javascript';
import type { Language } from './languages.ts';

export interface Token {
  text: string;
  /** A CSS variable, so that one result serves the light and the dark theme. */
  color?: string;
}

const GRAMMARS: Record<Language, LanguageInput> = {
  c: () => import('shiki/langs/c.mjs'),
  csharp: () => import('shiki/langs/csharp.mjs'),
  css: () => import('shiki/langs/css.mjs'),
  diff: () => import('shiki/langs/diff.mjs'),
  docker: () => import('shiki/langs/docker.mjs'),
  go: () => import('shiki/langs/go.mjs'),
  html: () => import('shiki/langs/html.mjs'),
  java: () => import('shiki/langs/java.mjs'),
  jsonc: () => import('shiki/langs/jsonc.mjs'),
  kotlin: () => import('shiki/langs/kotlin.mjs'),
  markdown: () => import('shiki/langs/markdown.mjs'),
  php: () => import('shiki/langs/php.mjs'),
  python: () => import('shiki/langs/python.mjs'),
  ruby: () => import('shiki/langs/ruby.mjs'),
  rust: () => import('shiki/langs/rust.mjs'),
  shellscript: () => import('shiki/langs/shellscript.mjs'),
  sql: () => import('shiki/langs/sql.mjs'),
  swift: () => import('shiki/langs/swift.mjs'),
  toml: () => import('shiki/langs/toml.mjs'),
  tsx: () => import('shiki/langs/tsx.mjs'),
  typescript: () => import('shiki/langs/typescript.mjs'),
  xml: () => import('shiki/langs/xml.mjs'),
  yaml: () => import('shiki/langs/yaml.mjs'),
};

const theme = createCssVariablesTheme({ name: 'coppice', variablePrefix: '--syntax-', fontStyle: false });
const engine = createJavaScriptRegexEngine({ forgiving: true });
const highlighter = createHighlighterCoreSync({ themes: [theme], langs: [], engine });

/** The tokens of each line. */
export async function tokenize(text: string, language: Language): Promise<Token[][]> {
  if (!highlighter.getLoadedLanguages().includes(language)) await highlighter.loadLanguage(GRAMMARS[language]);
  // The first lines also pay for compiling the grammar, which the default time limit would cut short.
  const limits = { tokenizeMaxLineLength: 1000, tokenizeTimeLimit: 10_000 };
  return highlighter
    .codeToTokensBase(text, { lang: language, theme: 'coppice', ...limits })
    .map((line) => line.map(({ content, color }) => ({ text: content, color })));
}
