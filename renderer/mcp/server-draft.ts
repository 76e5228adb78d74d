import type { McpServerSettings } from '#shared/settings.ts';

/** A server as it is typed into the form. */
export interface Draft {
  name: string;
  transport: 'stdio' | 'http';
  command: string;
  args: string;
  env: string;
  url: string;
  headers: string;
  timeout: string;
}

export type Mistakes = Partial<Record<keyof Draft, string>>;

const EMPTY: Draft = {
  name: '',
  transport: 'stdio',
  command: '',
  args: '',
  env: '',
  url: '',
  headers: '',
  timeout: '',
};
const VARIABLE = /^([^=\s]+)=(.*)$/;
const HEADER = /^([\w-]+):\s*(.*)$/;

const linesOf = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);

export function draftOf(server?: { name: string; settings: McpServerSettings }): Draft {
  if (!server) return EMPTY;
  const { name, settings } = server;
  const write = (pairs: Record<string, string>, mark: string): string =>
    Object.entries(pairs)
      .map((pair) => pair.join(mark))
      .join('\n');
  const common = { ...EMPTY, name, timeout: String(settings.timeout ?? '') };
  return 'url' in settings
    ? { ...common, transport: 'http', url: settings.url, headers: write(settings.headers, ': ') }
    : { ...common, command: settings.command, args: settings.args.join('\n'), env: write(settings.env, '=') };
}

/** The settings are of use only when there are no mistakes. `taken` are the names of the other servers. */
export function readDraft(
  draft: Draft,
  taken: string[],
): { name: string; settings: McpServerSettings; mistakes: Mistakes } {
  const mistakes: Mistakes = {};
  const pairs = (field: 'env' | 'headers', shape: RegExp, example: string): Record<string, string> =>
    Object.fromEntries(
      linesOf(draft[field]).flatMap((line, index) => {
        const match = shape.exec(line);
        if (!match) mistakes[field] ??= `Line ${index + 1} should read like ${example}.`;
        return match ? [match.slice(1)] : [];
      }),
    );

  const [name, url, command] = [draft.name.trim(), draft.url.trim(), draft.command.trim()];
  if (!name) mistakes.name = 'Give the server a name.';
  if (taken.includes(name)) mistakes.name = 'Another server has this name.';
  const timeout = Number(draft.timeout);
  const timed = draft.timeout.trim() ? { timeout } : undefined;
  if (timed && !(timeout > 0 && Number.isFinite(timeout))) mistakes.timeout = 'Give a number of seconds above 0.';

  if (draft.transport === 'http') {
    if (!/^(https?:\/\/\S|\$\{)/i.test(url)) mistakes.url = 'Give an address that starts with https:// or http://.';
    return { name, mistakes, settings: { url, headers: pairs('headers', HEADER, 'Name: value'), ...timed } };
  }
  if (!command) mistakes.command = 'Name the program to run.';
  // A whole command line is what people paste. A path can hold spaces, and stays in one piece.
  const words = /^[\w.-]+\s/.test(command) ? command.match(/"[^"]*"|'[^']*'|\S+/g) : null;
  const [program = command, ...first] = words?.map((word) => word.replace(/^(["'])(.*)\1$/, '$2')) ?? [];
  const args = [...first, ...linesOf(draft.args)];
  return { name, mistakes, settings: { command: program, args, env: pairs('env', VARIABLE, 'NAME=value'), ...timed } };
}
