// An ACP agent that says what a real one said, when Coppice has said the same as then. Its argument is the recording.
import { deepStrictEqual } from 'node:assert';
import { readFileSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { JOB, type Moment, PROJECT } from './agent-job.ts';

const here = JSON.stringify(process.cwd()).slice(1, -1);
const recording = readFileSync(process.argv[2] ?? '', 'utf8').replaceAll(PROJECT, () => here);
const heard = createInterface(process.stdin)[Symbol.asyncIterator]();

for (const line of recording.trim().split('\n')) {
  const moment: Moment = JSON.parse(line);
  if ('says' in moment) console.log(JSON.stringify(moment.says));
  else if ('writes' in moment) writeFileSync(JOB.file, moment.writes);
  else {
    const { id, method, result } = JSON.parse((await heard.next()).value);
    deepStrictEqual(JSON.parse(JSON.stringify({ id, method, result })), moment.hears);
  }
}
