import { z } from 'zod';
import type { ArtifactVersion } from '../artifacts.ts';
import { type McpServerSettings, mcpServerSchema } from '../settings.ts';
import type { PromptCommand } from './library.ts';
import { method } from './method.ts';

export type McpState =
  | { kind: 'idle' }
  | { kind: 'starting' }
  | { kind: 'ready' }
  | { kind: 'needs-sign-in' }
  | { kind: 'failed'; cause: string };

export type McpSource = 'home' | 'project' | '.mcp.json' | 'editor';

export interface McpServerView {
  name: string;
  source: McpSource;
  /** As written, with its variables unexpanded. */
  settings: McpServerSettings;
  state: McpState;
  signedIn: boolean;
  tools: { name: string; description: string }[];
  /** The end of what the program wrote to stderr. */
  log: string;
}

export interface McpView {
  servers: McpServerView[];
  /** What of `.mcp.json` was skipped, and why. */
  problems: string[];
  /** False where sign-ins last only until the app quits, since they could not be saved encrypted. */
  keepsSignIns: boolean;
}

export interface TerminalInfo {
  id: string;
  sessionId: string;
  title: string;
  cwd: string;
  /** Set once the shell has ended with an error. */
  exitCode?: number;
  /** Its shell is in a folder that has been removed, as a worktree is when it lands. */
  folderGone?: boolean;
}

/** `offset` is that of the first `terminal` push that `data` does not hold. */
export interface TerminalReplay {
  data: string;
  offset: number;
}

const scope = z.object({ project: z.string().optional() });
const server = scope.extend({ name: z.string() });
const session = z.object({ sessionId: z.string() });
const terminal = z.object({ terminalId: z.string() });
const cells = z.int().min(1).max(2000);
const sized = terminal.extend({ cols: cells, rows: cells });

export const workbenchMethods = {
  'mcp.list': method(() => scope).returns<McpView>(),
  /** The servers' prompts. It starts those that have not run yet. */
  'mcp.commands': method(() => scope).returns<PromptCommand[]>(),
  /** Also starts a server that has not run yet. Returns when it is ready or has failed. */
  'mcp.restart': method(() => server).returns(),
  /** Opens the browser, and returns when the person has signed in. */
  'mcp.signIn': method(() => server).returns(),
  'mcp.signOut': method(() => server).returns(),
  /** Replaces the servers that an editor lends to one tree. They are kept in memory only. */
  'mcp.attach': method(() =>
    z.object({ treeId: z.string(), servers: z.record(z.string(), mcpServerSchema) }),
  ).returns(),

  'terminals.list': method(() => session).returns<TerminalInfo[]>(),
  'terminals.open': method(() => session).returns<TerminalInfo>(),
  /** Starts the terminal's shell unless it runs, and returns the scrollback. */
  'terminals.attach': method(() => sized).returns<TerminalReplay>(),
  'terminals.write': method(() => terminal.extend({ data: z.string() })).returns(),
  'terminals.resize': method(() => sized).returns(),
  'terminals.close': method(() => terminal).returns(),

  /** Every version published by the session or its descendants, oldest first. */
  'artifacts.list': method(() => session).returns<ArtifactVersion[]>(),
  'artifacts.read': method(() => z.object({ artifactId: z.string(), version: z.int() })).returns<
    ArtifactVersion & { content: string }
  >(),
};
