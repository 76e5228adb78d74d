import type { Installed } from '#shared/api/external.ts';
import type { ExternalAgentSettings } from '#shared/settings.ts';
import { draftProgram, type ProgramDraft, readProgram } from '../settings/program-draft.ts';
import { launchOf, type Preset } from './presets.ts';

/** An external agent as it is typed into the form. */
export interface AgentDraft extends ProgramDraft {
  name: string;
  cwd: string;
  concurrency: string;
  group: string;
}

const ABSOLUTE = /^([/\\]|[a-z]:[/\\])/i;

export function draftOfAgent(name: string, settings: ExternalAgentSettings): AgentDraft {
  return {
    name,
    ...draftProgram(settings),
    cwd: settings.cwd ?? '',
    concurrency: String(settings.concurrency ?? ''),
    group: settings.group ?? '',
  };
}

export function draftOfPreset(preset: Preset, installed?: Installed): AgentDraft {
  return {
    name: preset.name,
    command: launchOf(preset, installed).command,
    args: '',
    env: '',
    cwd: '',
    concurrency: '',
    group: '',
  };
}

/** The settings are of use only when there are no mistakes. `taken` are the names of all other agents. */
export function readAgent(
  draft: AgentDraft,
  { taken, remote }: { taken: string[]; remote?: boolean },
): { name: string; settings: ExternalAgentSettings; mistakes: Partial<AgentDraft> } {
  const { program, mistakes: inProgram } = readProgram(draft);
  const mistakes: Partial<AgentDraft> = inProgram;
  const [name, cwd, width] = [draft.name.trim(), draft.cwd.trim(), draft.concurrency.trim()];
  if (!name) mistakes.name = 'Give the agent a name.';
  if (taken.includes(name)) mistakes.name = 'Another agent has this name.';
  const blank = program.args.find((word) => word === 'HOST' || word === 'POD');
  if (remote && blank) mistakes.command = `Replace ${blank} with the real name.`;
  if ((remote || cwd) && !ABSOLUTE.test(cwd)) mistakes.cwd = 'Give the whole path of a folder on that machine.';
  if (width && !/^[1-9]\d{0,5}$/.test(width)) mistakes.concurrency = 'Give a whole number.';
  const group = cwd && draft.group.trim();
  if (group && [name, ...taken].includes(group)) mistakes.group = 'An agent has this name.';
  const settings = {
    ...program,
    ...(group ? { group } : {}),
    ...(cwd ? { cwd } : {}),
    ...(width ? { concurrency: Number(width) } : {}),
  };
  return { name, settings, mistakes };
}
