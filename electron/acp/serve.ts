import { Fault } from '#shared/errors.ts';

export function serveAcp(_argv: string[]): Promise<number> {
  throw new Fault('This build cannot serve ACP.', 'usage');
}
