import { join } from 'node:path';
import { getNodeValue } from 'jsonc-parser';
import { z } from 'zod';
import type { Hook } from '#shared/hooks.ts';
import { isObject, type JsonPath, pathText } from '#shared/json.ts';
import type { Rule } from '#shared/rules.ts';
import { hookGroupSchema } from '#shared/settings.ts';
import { readHooks } from './hook-settings.ts';
import { mistakesIn, parseSyntax } from './parse-settings.ts';
import { WatchedFile } from './watched-file.ts';

/** What Coppice takes from one of Claude Code's settings files. */
export interface ClaudeLayer {
  rules: Rule[];
  hooks: Hook[];
  disablesHooks: boolean;
  /** Servers of `.mcp.json` that it switches off. */
  disabledServers: string[];
  notices: string[];
}

export type ClaudeFile = WatchedFile<ClaudeLayer>;

const ACTIONS = ['deny', 'ask', 'allow'] as const;
const entrySchema = z.string().trim().min(1);

export function ownClaudeFile(user: string): ClaudeFile {
  return new WatchedFile(join(user, '.claude', 'settings.json'), (path, text) => {
    const layer = parseClaudeSettings(path, text);
    // In this file alone, a path with one leading slash starts beside the file.
    const rules = layer.rules.map((rule) => ({
      ...rule,
      tool: rule.tool?.replace(/^(Read|Edit|Write)\(\/(?!\/)/, '$1(~/.claude/'),
    }));
    return { ...layer, rules };
  });
}

export function projectClaudeFiles(project: string): ClaudeFile[] {
  return ['settings.json', 'settings.local.json'].map(
    (name) => new WatchedFile(join(project, '.claude', name), parseClaudeSettings),
  );
}

/** There, a command without a star is no prefix. Denying more than was written is safe, but allowing more is not. */
function ruleOf(action: Rule['action'], tool: string): Rule {
  return action === 'allow' && /^Bash\([^*]+\)$/.test(tool) ? { action, tool, exact: true } : { action, tool };
}

/** Only broken syntax throws. One bad entry must not take the deny rules beside it along. */
function parseClaudeSettings(file: string, text: string): ClaudeLayer {
  const root = parseSyntax(file, text);
  const values: Record<string, unknown> = root ? getNodeValue(root) : {};
  const { $schema: _, permissions, hooks, disableAllHooks, disabledMcpjsonServers, ...unused } = values;
  const notices: string[] = [];

  function valid<Value>(schema: z.ZodType<Value>, value: unknown, path: JsonPath): Value | undefined {
    const { data, error } = schema.optional().safeParse(value);
    const [mistake] = mistakesIn(error?.issues ?? [], values, path);
    if (mistake) notices.push(`${pathText(mistake.path)} ${mistake.text} It is skipped.`);
    return data;
  }
  const table = (value: unknown, key: string): Record<string, unknown> => valid(z.looseObject({}), value, [key]) ?? {};
  const list = <Value>(schema: z.ZodType<Value>, value: unknown, path: JsonPath): Value[] =>
    (valid(z.array(z.unknown()), value, path) ?? []).flatMap((item, at) => valid(schema, item, [...path, at]) ?? []);

  const lists = table(permissions, 'permissions');
  const rules = ACTIONS.flatMap((action) =>
    list(entrySchema, lists[action], ['permissions', action]).map((tool) => ruleOf(action, tool)),
  );
  const groups = Object.entries(table(hooks, 'hooks')).map(([event, value]) => [
    event,
    list(hookGroupSchema, value, ['hooks', event]),
  ]);
  const read = readHooks(file, Object.fromEntries(groups));
  const disabledServers = list(entrySchema, disabledMcpjsonServers, ['disabledMcpjsonServers']);

  const saysSomething = ([, value]: [string, unknown]): boolean =>
    !(isObject(value) || Array.isArray(value)) || Object.keys(value).length > 0;
  const otherLists = Object.entries(lists).filter(([key]) => !ACTIONS.some((action) => action === key));
  const ignored = [
    ...otherLists.filter(saysSomething).map(([key]) => `permissions.${key}`),
    ...Object.entries(unused)
      .filter(saysSomething)
      .map(([key]) => key),
  ];
  if (ignored.length > 0) notices.push(`Not supported, and ignored: ${ignored.join(', ')}.`);
  return {
    rules,
    hooks: read.hooks,
    disablesHooks: disableAllHooks === true,
    disabledServers,
    notices: [...read.notices, ...notices],
  };
}
