import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { Fault } from '#shared/errors.ts';
import { Locks } from './locks.ts';

const TIMEOUT_S = 60;
const MAX_HEAP_MB = 1024;

/** A decoder can take a whole core and a gigabyte, so jobs of one kind take turns. */
const turns = new Locks();

interface Job {
  /** The bundle's name for `NAME.worker.ts`. */
  worker: string;
  data: unknown;
  /** What is worked on, for messages. */
  subject: string;
  signal?: AbortSignal;
}

async function work<Answer>({ worker: name, data, subject, signal }: Job): Promise<Answer> {
  const worker = new Worker(new URL(`./${name}.worker.js`, import.meta.url), {
    workerData: data,
    env: {},
    // What a library prints must not end up among JSON events or ACP messages.
    stdout: true,
    stderr: true,
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
  });
  const timeout = AbortSignal.timeout(TIMEOUT_S * 1000);
  try {
    const [answer] = await once(worker, 'message', { signal: AbortSignal.any(signal ? [signal, timeout] : [timeout]) });
    return answer;
  } catch (error) {
    if (timeout.aborted) throw new Fault(`${subject} could not be read in ${TIMEOUT_S} s.`);
    if (error instanceof Error && 'code' in error && error.code === 'ERR_WORKER_OUT_OF_MEMORY')
      throw new Fault(`${subject} takes more than ${MAX_HEAP_MB} MB of memory to read.`);
    throw error;
  } finally {
    await worker.terminate();
  }
}

/** Runs a job on a thread of its own, which no input can keep from being stopped, and gives its one message. */
export function inWorker<Answer>(job: Job): Promise<Answer> {
  return turns.hold(job.worker, () => work<Answer>(job), job.signal);
}
