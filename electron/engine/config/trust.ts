import type { Grant } from '#shared/api/settings.ts';
import { isObject, pathText, valueAt } from '#shared/json.ts';
import { type McpServerSettings, permissionModeSchema, type Settings } from '#shared/settings.ts';
import { CREDENTIAL_NAME } from './credentials.ts';
import type { Layer } from './parse-settings.ts';

const CAPS = [
  ['subagents', 'concurrency'],
  ['subagents', 'perTurn'],
  ['subagents', 'perTree'],
  ['subagents', 'depth'],
  ['subagents', 'toolCalls'],
  ['budget', 'tokens'],
  ['budget', 'usd'],
  ['budget', 'dailyUsd'],
  ['goal', 'rounds'],
];

/** All that a project's file asks for which could start a program, name an endpoint or loosen the home's settings. */
export function grantsOf({ settings, values }: Layer, home: Settings): Grant[] {
  const grants: Grant[] = [];
  const ask = (path: string[], what: string, ...subjects: string[]): void => {
    if (valueAt(values, path) !== undefined) grants.push(...subjects.map((subject) => ({ path, what, subject })));
  };
  const { checks, worktrees, permissions, sandbox } = settings;

  ask(['checks'], 'Run the check', ...checks);
  if (checks.length === 0) ask(['checks'], 'Skip your check', ...home.checks);
  if (worktrees.setup) ask(['worktrees', 'setup'], 'Set up worktrees with', worktrees.setup);
  if (settings.devServer) ask(['devServer'], 'Start dev servers with', settings.devServer);
  if (settings.editor) ask(['editor'], 'Open files with', settings.editor);
  for (const [name, server] of Object.entries(settings.mcpServers)) {
    ask(['mcpServers', name], `Use the MCP server ${name}`, targetOf(server));
  }
  for (const [name, agent] of Object.entries(settings.externalAgents)) {
    ask(['externalAgents', name], `Start the external agent ${name}`, targetOf(agent));
  }
  for (const [name, { baseURL, apiKeyEnv, headers = {} }] of Object.entries(settings.providers)) {
    ask(
      ['providers', name],
      `Send prompts and ${apiKeyEnv ?? `your key for ${name}`} to`,
      targetOf({ url: baseURL, headers }),
    );
  }
  ask(['fallbackModels'], 'When a model is unavailable, send prompts to', ...settings.fallbackModels);
  const modes = permissionModeSchema.options;
  if (modes.indexOf(permissions.mode) > modes.indexOf(home.permissions.mode)) {
    ask(['permissions', 'mode'], 'Loosen the permission mode to', permissions.mode);
  }
  for (const { action, ...fields } of permissions.rules) {
    const subject = Object.entries(fields).map((field) => field.join(' '));
    if (action === 'allow') ask(['permissions', 'rules'], 'Allow without asking', subject.join(', ') || 'everything');
  }
  ask(['sandbox', 'hosts'], 'Let confined commands reach', ...sandbox.hosts);
  ask(['sandbox', 'ports'], 'Let confined commands reach your port', ...sandbox.ports.map(String));
  ask(['sandbox', 'write'], 'Let confined commands write to', ...sandbox.write);
  for (const path of CAPS) {
    const [wanted, cap] = [Number(valueAt(settings, path)), Number(valueAt(home, path))];
    if (wanted > cap) ask(path, `Raise ${pathText(path)} from ${cap} to`, String(wanted));
  }
  for (const [name, on] of Object.entries(settings.experimental)) {
    if (on && !valueAt(home.experimental, [name])) ask(['experimental', name], 'Switch on the experiment', name);
  }
  return grants;
}

/** The project's values without what it may only have once trusted. */
export function withoutGrants({ settings, values }: Layer, grants: Grant[]): Record<string, unknown> {
  const kept: Record<string, unknown> = structuredClone(values);
  for (const { path } of grants) {
    const section = valueAt(kept, path.slice(0, -1));
    if (isObject(section)) delete section[String(path.at(-1))];
  }
  const rules = settings.permissions.rules.filter(({ action }) => action !== 'allow');
  return { ...kept, permissions: { ...(isObject(kept.permissions) ? kept.permissions : {}), rules } };
}

/** A variable such as NODE_OPTIONS changes what runs, and a header can carry one of the person's variables away. */
export function targetOf(server: McpServerSettings): string {
  const shown = (pairs: Record<string, string>, mark: string): string[] =>
    Object.entries(pairs).map(([name, value]) => {
      const isKey = CREDENTIAL_NAME.test(name) && !value.includes('${');
      return `${name}${mark}${isKey ? '…' : value}`;
    });
  if ('url' in server) return [server.url, ...shown(server.headers, ': ')].join(', ');
  return [
    ...shown(server.env, '='),
    server.command,
    ...server.args,
    ...(server.cwd ? [`(in ${server.cwd})`] : []),
  ].join(' ');
}
