import type { Input, MethodName } from '#shared/api/index.ts';
import { messageOf } from '#shared/errors.ts';
import { toast } from '../ui/toast.tsx';
import { call } from './bridge.ts';

/** Does what the person asked for and shows a failure as a toast. Resolves to whether it worked. */
export async function attempt(work: () => unknown): Promise<boolean> {
  try {
    await work();
    return true;
  } catch (error) {
    toast(messageOf(error), 'danger');
    return false;
  }
}

/** `attempt` for a single call. */
export function act<Name extends MethodName>(name: Name, input: Input<Name>): Promise<boolean> {
  return attempt(() => call(name, input));
}
