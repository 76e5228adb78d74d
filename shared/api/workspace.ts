import { z } from 'zod';
import { method } from './method.ts';

const inSession = z.object({ sessionId: z.string() });

/** A server of a confined command, and where the person can open it. */
export interface SandboxServer {
  port: number;
  url: string;
}

export const workspaceMethods = {
  /** The best few files under `folder` for an `@` mention, as relative paths. */
  'files.suggest': method(() => z.object({ folder: z.string(), query: z.string() })).returns<string[]>(),
  /** Whether the file exists in the session's folder and has that line. */
  'files.hasLine': method(() => inSession.extend({ path: z.string(), line: z.int() })).returns<boolean>(),
  'files.read': method(() => inSession.extend({ path: z.string() })).returns<{ path: string; text: string }>(),
  /** The latest output of a command, running or ended. */
  'commands.output': method(() => inSession.extend({ callId: z.string() })).returns<string>(),
  /** Moves a running foreground command to the background. */
  'commands.detach': method(() => inSession.extend({ callId: z.string() })).returns(),
  'commands.stop': method(() => inSession.extend({ callId: z.string() })).returns(),
  /** Why the sandbox does not work here, and how to get it. */
  'sandbox.problem': method(() => z.object({})).returns<string | null>(),
  'sandbox.servers': method(() => inSession).returns<SandboxServer[]>(),
};
