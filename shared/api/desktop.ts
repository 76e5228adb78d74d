import { z } from 'zod';
import { method } from './method.ts';

export interface Opening {
  version: string;
  /** The version of Electron, if it is the fallback. */
  fallbackElectron?: string;
  /** What the command line asked for. */
  project?: string;
  sessionId?: string;
}

export type UpdateState =
  | { kind: 'no-feed' | 'off' | 'checking' | 'current' }
  | { kind: 'ready'; version: string }
  | { kind: 'failed'; cause: string };

/** What the Electron shell does for the page. In a browser, the server or the page itself stands in. */
export const desktopMethods = {
  'desktop.opening': method(() => z.object({})).returns<Opening>(),
  /** Names the transcripts on screen: only they get events and drafts. */
  'desktop.watch': method(() => z.object({ sessionIds: z.array(z.string()) })).returns(),
  /** Starts beside the folder `near`. */
  'desktop.pickFolder': method(() => z.object({ near: z.string().optional() })).returns<string | undefined>(),
  /** Asks where to save, and returns the path unless the person cancelled. */
  'desktop.saveFile': method(() => z.object({ name: z.string(), content: z.string() })).returns<string | undefined>(),
  'desktop.copy': method(() => z.object({ text: z.string() })).returns(),
  /** Copies the versions, the platform and the end of the log, with keys removed. */
  'desktop.copyDiagnostics': method(() => z.object({})).returns(),
  /** Only `http(s)` and `mailto`. */
  'desktop.openLink': method(() => z.object({ url: z.string() })).returns(),
  /** Shows the path in the system's file manager. */
  'desktop.reveal': method(() => z.object({ path: z.string() })).returns(),
  'updates.state': method(() => z.object({})).returns<UpdateState>(),
  /** Returns when the first check has ended. */
  'updates.allow': method(() => z.object({ on: z.boolean() })).returns(),
};
