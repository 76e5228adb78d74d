import { setImmediate as breathe } from 'node:timers/promises';
import type { ToolCall } from '#shared/calls.ts';
import type { Card, SessionEvent } from '#shared/events.ts';
import { describeLanding, describeProof, noteForPeople, PROOF_WORDS } from '#shared/landing.ts';
import type { Image, Message } from '#shared/messages.ts';
import { planText } from '#shared/plan-text.ts';
import type { Session } from '#shared/session.ts';
import { tokensOf } from '#shared/usage.ts';
import type { Store } from '../../store/store.ts';

const SLICE_EVENTS = 1000;

/** A fence longer than any run of backticks inside it, so that the text cannot close it. */
function fenced(text: string): string {
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2) + 1);
  return `${fence}\n${text}\n${fence}`;
}

/** In a quotation, the text's own headings and unclosed fences end with it. */
function section(title: string, ...parts: (string | undefined)[]): string {
  return `### ${title}\n\n${parts.filter(Boolean).join('\n\n').replace(/^/gm, '> ')}`;
}

function cardMarkdown(card: Card): string {
  switch (card.kind) {
    case 'plan':
      return section('Plan', card.text);
    case 'checks':
      return section(
        'Checks',
        ...card.runs.map(
          ({ command, passed, output }) =>
            `${passed ? 'Passed' : 'Failed'}:\n${fenced(`$ ${command}\n${output}`.trim())}`,
        ),
      );
    case 'proof':
      return section(PROOF_WORDS[card.proof.kind], describeProof(card.proof));
    case 'landing':
      return section('Landing', ...card.entries.map(({ title, verdict }) => `${title}: ${describeLanding(verdict)}`));
    case 'goal':
      return section(card.met ? 'Goal met' : 'Goal not met', card.text, card.account);
    case 'artifact':
      return section('Artifact', card.title);
  }
}

function imageNotes(images: readonly Image[] = []): string[] {
  return images.map(({ mediaType }, at) => `*Image ${at + 1} (${mediaType}) is in the JSON export.*`);
}

function messageMarkdown(message: Message): string {
  switch (message.from) {
    case 'person':
      return section('User', message.text, ...imageNotes(message.images));
    case 'parent':
      return section('Parent', message.text);
    case 'child': {
      const { title, state, body, cause, notes } = message.report;
      return section(`Report from ${title} (${state})`, body, cause, ...notes.map(noteForPeople));
    }
    case 'engine':
      return section('Coppice', message.text);
  }
}

function eventMarkdown(event: SessionEvent, calls: Map<string, ToolCall>): string | undefined {
  switch (event.type) {
    case 'message':
      return messageMarkdown(event.message);
    case 'reply':
      for (const call of event.reply.calls) calls.set(call.id, call);
      return event.reply.text ? section('Agent', event.reply.text) : undefined;
    case 'result': {
      const { name = 'call', args = '' } = calls.get(event.callId) ?? {};
      calls.delete(event.callId);
      return `**${name}** (${event.result.outcome})\n\n${fenced(args)}\n\n${fenced(event.result.output)}`;
    }
    case 'plan':
      return section('Plan', planText(event.plan));
    case 'notice':
      return `*${event.text}*`;
    case 'card':
      return cardMarkdown(event.card);
    case 'status':
      return event.status.kind === 'failed' || event.status.kind === 'stopped'
        ? `**${event.status.kind}:** ${event.status.cause}`
        : undefined;
    default:
      return undefined;
  }
}

/** In slices, so that a long session does not hold up the process. */
async function mapEvents(
  store: Store,
  session: Session,
  write: (event: SessionEvent) => string | undefined,
): Promise<string[]> {
  const parts: string[] = [];
  for (let from = 0; from < session.eventCount; from += SLICE_EVENTS) {
    parts.push(...store.log.range(session.id, from, from + SLICE_EVENTS).flatMap((event) => write(event) ?? []));
    await breathe();
  }
  return parts;
}

async function sessionMarkdown(store: Store, session: Session): Promise<string> {
  const { id, title, agent, status, usage, parentId } = session;
  const parent = parentId ? ` · started by ${store.get(parentId).title}` : '';
  const head = `${parentId ? '##' : '#'} ${title}\n\n${agent} · ${status.kind} · ${tokensOf(usage)} tokens · \`${id}\`${parent}`;
  const calls = new Map<string, ToolCall>();
  return [head, ...(await mapEvents(store, session, (event) => eventMarkdown(event, calls)))].join('\n\n');
}

async function sessionJson(store: Store, session: Session): Promise<string> {
  const events = await mapEvents(store, session, (event) => JSON.stringify(event));
  return `{"session":${JSON.stringify(session)},"events":[\n${events.join(',\n')}\n]}`;
}

export async function exportTree(store: Store, treeId: string, format: 'markdown' | 'json'): Promise<string> {
  const parts: string[] = [];
  for (const session of store.subtree(treeId))
    parts.push(await (format === 'json' ? sessionJson : sessionMarkdown)(store, session));
  return format === 'json' ? `{"version":1,"sessions":[\n${parts.join(',\n')}\n]}\n` : `${parts.join('\n\n---\n\n')}\n`;
}
