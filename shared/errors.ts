/** Who can put a failure right: `usage` and `settings` are the person's to mend, and make `coppice run` exit 2. */
export type FaultKind = 'usage' | 'settings' | 'storage' | 'failed';

/** An expected failure, whose message is written for the person or the model that reads it. */
export class Fault extends Error {
  readonly kind: FaultKind;

  constructor(message: string, kind: FaultKind = 'failed', options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For the log: a `Fault` explains itself, and anything else is a bug, which needs its stack. */
export function traceOf(error: unknown): string {
  return error instanceof Error && !(error instanceof Fault) ? (error.stack ?? error.message) : messageOf(error);
}
