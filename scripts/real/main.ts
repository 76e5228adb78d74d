// `npm run test:real [-- agents|servers] [--record]`: the command in `dist/`, with real agents and real model servers.
import { parseArgs } from 'node:util';
import { Fault } from '#shared/errors.ts';
import { run, script } from '../command.ts';
import { requireLoopbackOnly } from '../peers.ts';
import { runAgentJobs } from './agent-jobs.ts';
import { installAgents } from './agents.ts';
import { runServerJobs } from './server-jobs.ts';
import { installServers } from './servers.ts';

const PARTS = [
  { name: 'agents', install: installAgents, runJobs: runAgentJobs },
  { name: 'servers', install: installServers, runJobs: runServerJobs },
];

await script(async () => {
  const options = { record: { type: 'boolean' }, isolated: { type: 'boolean' } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const unknown = positionals.find((given) => !PARTS.some(({ name }) => name === given));
  if (unknown) throw new Fault(`There is no part "${unknown}". Name agents, servers, or nothing for both.`);
  const parts = PARTS.filter(({ name }) => positionals.length === 0 || positionals.includes(name));
  if (values.isolated) {
    requireLoopbackOnly();
    for (const { runJobs } of parts) await runJobs(values.record === true);
    return;
  }
  if (process.platform !== 'linux')
    throw new Fault('This test gives its programs a network of their own, so it needs Linux.');
  for (const { install } of parts) install();
  const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user'];
  const isolate = ['unshare', '--net', ...asRoot, 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
  run([...isolate, process.execPath, ...process.execArgv, ...process.argv.slice(1), '--isolated']);
});
