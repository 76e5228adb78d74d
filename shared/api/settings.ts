import { z } from 'zod';
import type { ListedHook } from '../hooks.ts';
import type { JsonObject } from '../json.ts';
import { type Rule, ruleSchema } from '../rules.ts';
import type { Settings } from '../settings.ts';
import { method } from './method.ts';

/** Something that a project asks for, and gets only when it is trusted. */
export interface Grant {
  /** The key that asks for it; empty for one from another file. */
  path: string[];
  /** Where in that other file, as a notice names it. */
  place?: string;
  /** Reads like "Run the check". */
  what: string;
  /** The command, address or value. */
  subject: string;
}

export interface SettingsFileView {
  path: string;
  exists: boolean;
  /** As written, without defaults. */
  values: JsonObject;
  /** This file's own, whether or not they apply. */
  providers: Settings['providers'];
  externalAgents: Settings['externalAgents'];
  rules: Rule[];
  /** Keys that were not understood. */
  notices: string[];
  /** Why the file cannot be used now. With `keptLastGood`, what it said before still applies; without, nothing runs. */
  problem?: { text: string; keptLastGood: boolean };
}

/** One of Claude Code's settings files that exists. */
export interface ClaudeFileView {
  path: string;
  scope: 'user' | 'project';
  /** Its own, whether or not they apply. */
  rules: Rule[];
  /** Servers of `.mcp.json` that it switches off. */
  disabledServers: string[];
  /** What is not supported or not understood. */
  notices: string[];
  problem?: SettingsFileView['problem'];
}

export interface SettingsView {
  /** What applies: the home's settings, and the project's if one was named. A file that was never valid adds nothing. */
  settings: Settings;
  files: { home: SettingsFileView; project?: SettingsFileView };
  claudeFiles: ClaudeFileView[];
  /** From all files. */
  hooks: ListedHook[];
  trust: 'undecided' | 'trusted' | 'declined';
  grants: Grant[];
  /** The project's "always allow" rules. */
  remembered: Rule[];
  /** The commands that the person chose for themselves in the project. They are among `settings`. */
  own?: { checks?: string[]; setup?: string };
}

export interface KeysView {
  encrypted: boolean;
  /** The names that have a saved key, which a new provider must not take. */
  saved: string[];
  /** Whether environment variables define the provider `default`. */
  fromEnvironment: boolean;
}

export interface Project {
  path: string;
  name: string;
}

const scope = z.object({ project: z.string().optional() });
const inProject = z.object({ project: z.string() });

export const settingsMethods = {
  'settings.get': method(() => scope).returns<SettingsView>(),
  /** What was skipped or not understood, as sentences for a terminal. */
  'settings.notices': method(() => inProject).returns<string[]>(),
  /** Writes one key to the project's file, or else the home's, keeping comments. No value removes the key. */
  'settings.set': method(() =>
    scope.extend({ path: z.array(z.string()).min(1), value: z.json().optional() }),
  ).returns(),
  'settings.trust': method(() => inProject.extend({ trusted: z.boolean() })).returns(),
  /** Adds, removes or replaces one "always allow" rule, leaving those that were added meanwhile. */
  'settings.remember': method(() =>
    inProject.extend({ add: ruleSchema.optional(), drop: ruleSchema.optional() }),
  ).returns(),
  'settings.keys': method(() => scope).returns<KeysView>(),
  /** No key removes the saved one. Where keys cannot be encrypted, saving is refused without `allowUnencrypted`. */
  'settings.saveKey': method(() =>
    z.object({
      provider: z.string().min(1),
      key: z.string().trim().min(1, 'A key cannot be empty.').max(8192).optional(),
      allowUnencrypted: z.boolean().optional(),
    }),
  ).returns(),
  /** The folders that the person has opened, in the order they were first opened. */
  'projects.list': method(() => z.object({})).returns<Project[]>(),
  'projects.open': method(() => z.object({ path: z.string() })).returns<Project>(),
  /** Takes the folder off the list. Its sessions stay, and come back when it is opened again. */
  'projects.close': method(() => z.object({ path: z.string() })).returns(),
};
