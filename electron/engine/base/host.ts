import type { PermissionMode } from '#shared/settings.ts';
import type { Secrets } from './secrets.ts';

/** Where the app keeps things. With `COPPICE_HOME`, all are in that one folder. */
export interface Folders {
  /** `config.jsonc`, and the person's own agents, skills and commands. */
  config: string;
  /** The database, command output, worktrees and logs. */
  data: string;
  /** The person's home, for `.claude` and its kin. */
  user: string;
}

export interface KeyStore {
  /** False where saved keys would be readable by anyone who can read the file. */
  encrypted(): boolean;
  get(name: string): string | undefined;
  /** No key removes the saved one. */
  set(name: string, key?: string): void;
}

/** How much the commands of all agents may take of the machine. */
export interface MachineLimits {
  /** How many heavy commands may be busy at once, and how many ordinary ones. */
  places: number;
  /** How many commands may run in the background. */
  background: number;
  /** How long a background command waits for others that neither end nor rest. */
  patienceMs: number;
  shortOfMemory(): boolean;
}

/** What a front end gives the engine. */
export interface Host {
  folders: Folders;
  env: NodeJS.ProcessEnv;
  /** No terminal set up `env`, so the engine adds the login shell's variables to its own copy. */
  fromDock?: boolean;
  keys: KeyStore;
  /** Given by a host that has text of its own to keep keys out of. The engine adds the keys that it learns. */
  secrets?: Secrets;
  /** What a person is there to answer. What nobody can answer is refused at once. */
  answers: 'everything' | 'approvals' | 'nothing';
  /** Runs every root in this mode, for this process alone. */
  mode?: PermissionMode;
  /** Stands in for the setting `permissions.mode` where the person has not set it. */
  defaultMode?: PermissionMode;
  /** In place of what the machine's cores and memory give. */
  limits?: Partial<MachineLimits>;
  /** Trusts every project for this process alone. */
  trust?: boolean;
  /** Opens a web address for the person, where there is a way to. */
  openLink?(url: string): Promise<void>;
  log(level: 'info' | 'warn' | 'error', text: string): void;
}
