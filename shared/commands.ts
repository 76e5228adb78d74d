/** A background command that is still running. */
export interface BackgroundCommand {
  /** The id of the call that started it. */
  id: string;
  command: string;
  startedAt: number;
}
