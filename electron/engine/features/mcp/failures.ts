import { Fault } from '#shared/errors.ts';

/** The server is alive, and answered with an error. */
export class Refusal extends Fault {
  readonly code: number;

  constructor(message: string, code: number) {
    super(message);
    this.code = code;
  }
}

export class Silence extends Fault {
  constructor(seconds: number) {
    super(`It did not answer within ${seconds} s.`);
  }
}

/** The server wants a token that only the person can get. */
export class SignInNeeded extends Fault {}

/** An HTTP server has restarted or dropped the session. It did not act on the request. */
export class SessionExpired extends Fault {}

export function ignoreAbort(error: unknown): void {
  if (!(error instanceof Error && error.name === 'AbortError')) throw error;
}

/** An HTTP server did not understand the request. */
export class BadRequest extends Fault {}
