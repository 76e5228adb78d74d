// Stands between Coppice and an agent, and logs what passes. Its arguments are the log, a file to watch, and the agent.
import { spawn } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Moment } from '#testing/agent-job.ts';

const [log = '', watched = '', command = '', ...args] = process.argv.slice(2);
const note = (moment: Moment): void => appendFileSync(log, `${JSON.stringify(moment)}\n`);
const agent = spawn(command, args, { stdio: ['pipe', 'pipe', 'inherit'] });
let held = readFileSync(watched, 'utf8');

createInterface(process.stdin)
  .on('line', (line) => {
    const { id, method, result } = JSON.parse(line);
    note({ hears: { id, method, result } });
    agent.stdin.write(`${line}\n`);
  })
  .on('close', () => agent.stdin.end());

createInterface(agent.stdout).on('line', (line) => {
  const now = readFileSync(watched, 'utf8');
  if (now !== held) note({ writes: now });
  held = now;
  note({ says: JSON.parse(line) });
  console.log(line);
});

agent.on('close', (code) => process.exit(code ?? 1));
