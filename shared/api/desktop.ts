import { z } from 'zod';
import { method } from './method.ts';

export interface Opening {
  version: string;
  platform: 'darwin' | 'win32' | 'linux';
  /** What the command line asked for. */
  project?: string;
  sessionId?: string;
}

/** What only the Electron shell can do. */
export const desktopMethods = {
  'desktop.opening': method(z.object({})).returns<Opening>(),
  /** Names the transcripts on screen: only they get events and drafts. */
  'desktop.watch': method(z.object({ sessionIds: z.array(z.string()) })).returns(),
  'desktop.pickFolder': method(z.object({})).returns<string | undefined>(),
  /** Asks where to save, and returns the path unless the person cancelled. */
  'desktop.saveFile': method(z.object({ name: z.string(), content: z.string() })).returns<string | undefined>(),
  'desktop.copy': method(z.object({ text: z.string() })).returns(),
  /** Copies the versions, the platform and the end of the log, with keys removed. */
  'desktop.copyDiagnostics': method(z.object({})).returns(),
  /** Only `http(s)` and `mailto`. */
  'desktop.openLink': method(z.object({ url: z.string() })).returns(),
  /** Shows the path in the system's file manager. */
  'desktop.reveal': method(z.object({ path: z.string() })).returns(),
};
