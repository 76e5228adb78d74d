import { stripVTControlCharacters } from 'node:util';
import type { SessionEvent } from '#shared/events.ts';
import { type CheckRun, describeProof, PROOF_WORDS } from '#shared/landing.ts';
import { planText } from '#shared/plan-text.ts';
import type { Status } from '#shared/status.ts';

/** Models and files write this text, so it must not be able to steer the terminal. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, '');
}

function checkLines({ command, passed, environment, log }: CheckRun): string[] {
  return [`Check ${passed ? 'passed' : 'failed'}: ${command}`, environment, log && `Whole log: ${log}`].flatMap(
    (line) => line || [],
  );
}

function statusLine(status: Status): string | undefined {
  if (status.kind === 'retrying') {
    return `Retrying in ${Math.max(0, Math.round((status.at - Date.now()) / 1000))} s: ${status.cause}`;
  }
  if (status.kind === 'failed' || status.kind === 'stopped') return `${status.kind}: ${status.cause}`;
  return status.kind === 'done' ? 'done' : undefined;
}

/** What a person at a terminal wants to hear of an event, if anything. A root's ending is told by the exit. */
export function progressOf(event: SessionEvent): string | undefined {
  switch (event.type) {
    case 'call':
      return event.label.split('\n', 1)[0];
    case 'result':
      return event.result.outcome === 'ok'
        ? undefined
        : `${event.result.outcome}: ${event.result.output.split('\n', 1)[0]?.slice(0, 300)}`;
    case 'status':
      return event.sessionId === event.treeId && event.status.kind !== 'retrying'
        ? undefined
        : statusLine(event.status);
    case 'set': {
      const pause = event.fact.key === 'pause' ? event.fact.value : undefined;
      return pause?.until ? `Paused until ${new Date(pause.until).toLocaleString()}: ${pause.cause}` : undefined;
    }
    case 'notice':
      return event.text;
    case 'plan':
      return `Plan: ${planText(event.plan)}`;
    case 'compacted':
      return 'Compacted the history';
    case 'card':
      if (event.card.kind === 'plan') return `Plan: ${event.card.text}`;
      if (event.card.kind === 'checks') return event.card.runs.flatMap(checkLines).join('\n');
      if (event.card.kind === 'proof')
        return `${PROOF_WORDS[event.card.proof.kind]}. ${describeProof(event.card.proof)}`;
      return event.card.kind === 'goal' && event.card.met ? event.card.account : undefined;
    default:
      return undefined;
  }
}
