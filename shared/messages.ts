export const imageTypes = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'] as const;

export interface Image {
  mediaType: (typeof imageTypes)[number];
  base64: string;
}

export type ReportState = 'final' | 'interim' | 'failed' | 'stopped';

export interface Report {
  sessionId: string;
  agent: string;
  title: string;
  state: ReportState;
  /** The child's own words: its answer, or its partial work. */
  body: string;
  cause?: string;
  /** The child's children and background commands that still run. */
  running: string[];
  /** What the engine itself established, such as the result of checks. */
  notes: string[];
}

/** What an automatic message is about. */
export type Topic =
  | 'budget'
  | 'call-as-text'
  | 'carry-on'
  | 'checks'
  | 'collision'
  | 'command'
  | 'cut-off'
  | 'denied'
  | 'goal'
  | 'hook'
  | 'interrupted'
  | 'landing'
  | 'left-running'
  | 'mcp'
  | 'plan-reminder'
  | 'steered'
  | 'summary'
  | 'tasks'
  | 'undo'
  | 'worktree'
  | 'worktree-briefing'
  | 'wrap-up';

export type MessageBody =
  /** `expanded` is what the model reads when that differs from what was typed, as for a slash command. */
  | { from: 'person'; text: string; expanded?: string; images?: Image[] }
  | { from: 'parent'; text: string }
  | { from: 'child'; report: Report }
  /** Automatic. `title` is the transcript's one-line label; a `quiet` one never starts or prolongs a run. */
  | { from: 'engine'; topic: Topic; title: string; text: string; quiet?: boolean };

export type Message = MessageBody & { id: string };
