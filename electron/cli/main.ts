// Imports nothing heavy itself: each command loads only what it needs.
import { Fault, messageOf, rethrowBug } from '#shared/errors.ts';
import manifest from '../../package.json' with { type: 'json' };
import { HELP } from './help.ts';

async function dispatch(argv: string[]): Promise<number> {
  const [command, ...rest] = argv;
  const options = argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv;
  if (options.includes('--help') || options.includes('-h')) return print(HELP);
  if (options.includes('--version') || command === '-v') return print(manifest.version);
  requireCurrentFolder();
  if (command === 'run') return (await import('./run.ts')).run(rest);
  if (command === 'acp') {
    const choices = (await import('./args.ts')).parseAcpArgs(rest);
    return (await import('../acp/serve.ts')).serveAcp(choices);
  }
  if (command === 'serve') {
    const choices = (await import('./args.ts')).parseServeArgs(rest);
    return (await import('../web/serve.ts')).serve(choices);
  }
  return (await import('./open-window.ts')).openWindow(argv);
}

function requireCurrentFolder(): void {
  try {
    process.cwd();
  } catch (error) {
    rethrowBug(error);
    throw new Fault('The current folder has been deleted. Change to another folder first.', 'usage');
  }
}

function print(text: string): number {
  process.stdout.write(`${text}\n`);
  return 0;
}

function explain(error: unknown): number {
  const expected = error instanceof Fault;
  process.stderr.write(`coppice: ${(!expected && error instanceof Error && error.stack) || messageOf(error)}\n`);
  return expected && (error.kind === 'usage' || error.kind === 'settings') ? 2 : 1;
}

function drained(stream: NodeJS.WriteStream): Promise<unknown> {
  return new Promise((resolve) => stream.on('error', resolve).write('', resolve));
}

async function exit(code: number): Promise<never> {
  // Idle sockets would keep the process alive, but exiting at once would cut off what a pipe has not taken yet.
  await Promise.all([drained(process.stdout), drained(process.stderr)]);
  process.exit(code);
}

// Node ends by itself if nothing is left to wait for, and that must not pass for success.
process.exitCode = 1;
void dispatch(process.argv.slice(2)).catch(explain).then(exit);
