/** Who can put a failure right: `usage` and `settings` are the person's to fix, and make `coppice run` exit 2. */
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

/** The code, such as `ENOENT`, with which the operating system refused something. */
export function systemCode(error: unknown): string | undefined {
  const code = error instanceof Error && 'code' in error ? String(error.code) : '';
  return /^(E[A-Z\d_]+|UNKNOWN)$/.test(code) && !code.startsWith('ERR_') ? code : undefined;
}

/** For a `catch` that goes on without something: lets a `Fault` or the system's refusal go, and throws a bug again. */
export function rethrowBug(error: unknown): undefined {
  if (!(error instanceof Fault || systemCode(error))) throw error;
}
