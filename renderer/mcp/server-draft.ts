import { create } from 'zustand';
import type { McpServerSettings } from '#shared/settings.ts';
import { draftProgram, type ProgramDraft, readHeaders, readProgram, writePairs } from '../settings/program-draft.ts';

/** A server as it is typed into the form. */
export interface Draft extends ProgramDraft {
  name: string;
  transport: 'stdio' | 'http';
  url: string;
  headers: string;
  cwd: string;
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
  cwd: '',
  timeout: '',
};

export function draftOf(server?: { name: string; settings: McpServerSettings }): Draft {
  if (!server) return EMPTY;
  const { name, settings } = server;
  const common = { ...EMPTY, name, timeout: String(settings.timeout ?? '') };
  return 'url' in settings
    ? { ...common, transport: 'http', url: settings.url, headers: writePairs(settings.headers, ': ') }
    : { ...common, ...draftProgram(settings), cwd: settings.cwd ?? '' };
}

/** The settings are of use only when there are no mistakes. `taken` are the names of the other servers. */
export function readDraft(
  draft: Draft,
  taken: string[],
): { name: string; settings: McpServerSettings; mistakes: Mistakes } {
  const mistakes: Mistakes = {};
  const [name, url] = [draft.name.trim(), draft.url.trim()];
  if (!name) mistakes.name = 'Give the server a name.';
  if (taken.includes(name)) mistakes.name = 'Another server has this name.';
  const timeout = Number(draft.timeout);
  const timed = draft.timeout.trim() ? { timeout } : undefined;
  if (timed && !(timeout > 0 && Number.isFinite(timeout))) mistakes.timeout = 'Give a number of seconds above 0.';

  if (draft.transport === 'http') {
    if (!/^(https?:\/\/\S|\$\{)/i.test(url)) mistakes.url = 'Give an address that starts with https:// or http://.';
    const { pairs: headers, mistake } = readHeaders(draft.headers);
    if (mistake) mistakes.headers = mistake;
    return { name, mistakes, settings: { url, headers, ...timed } };
  }
  const read = readProgram(draft);
  const placed = draft.cwd.trim() ? { cwd: draft.cwd.trim() } : undefined;
  return { name, mistakes: { ...mistakes, ...read.mistakes }, settings: { ...read.program, ...placed, ...timed } };
}

/** The form that is open. It outlasts a visit to another page of Settings. Without a `name`, a server is being added. */
export const useEditing = create<{ editing?: { project?: string; name?: string; draft: Draft } }>(() => ({}));
