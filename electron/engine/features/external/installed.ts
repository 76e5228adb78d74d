import which from 'which';
import type { Installed } from '#shared/api/external.ts';
import { runToEnd } from '../../base/start-program.ts';
import type { Programs } from '../../workspace/programs.ts';

/** Looks on the `PATH` that agents are started with. Nothing but Node itself is run. */
export async function findInstalled(programs: Programs, names: string[]): Promise<Installed> {
  const env = await programs.env();
  const find = (name: string): Promise<string | null> => which(name, { path: env.PATH, nothrow: true });
  const [node, ...paths] = await Promise.all(['node', ...names].map(find));
  const version = node && (await runToEnd({ command: node, args: ['--version'], env })).stdout.toString();
  return {
    programs: names.filter((_, at) => paths[at]),
    node: Number(/^v(\d+)/.exec(version ?? '')?.[1]) || undefined,
  };
}
