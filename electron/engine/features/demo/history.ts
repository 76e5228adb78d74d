import { z } from 'zod';
import { noteForPeople } from '#shared/landing.ts';

const requestSchema = z.object({
  tools: z.array(z.unknown()).optional(),
  tool_choice: z.unknown().optional(),
  messages: z.array(
    z.object({
      role: z.string(),
      content: z.union([z.string(), z.array(z.object({ text: z.string().optional() }))]).nullish(),
      tool_call_id: z.string().optional(),
      tool_calls: z
        .array(z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) }))
        .optional(),
    }),
  ),
});

export interface MadeCall {
  name: string;
  args: string;
  result: string;
}

export interface HeardReport {
  sessionId: string;
  state: string;
  /** The child's words. */
  body: string;
  /** The engine's lines. */
  notes: string[];
}

/** All that the scripted model knows: what a real one would be sent. */
export interface History {
  mayCall: boolean;
  /** The user-role turns, in order. */
  told: string[];
  /** Those that came since the last reply. */
  news: string[];
  calls: MadeCall[];
  reports: HeardReport[];
}

function reportsIn(text: string): HeardReport[] {
  return [...text.matchAll(/<report session="([^"]+)"[^>]* state="(\w+)">\n(.*?)<\/report>/gs)].map(
    ([, sessionId = '', state = '', inside = '']) => {
      const [body = '', ...notes] = inside.split(/^\[Coppice\] /m).map((part) => noteForPeople(part.trim()));
      return { sessionId, state, body, notes };
    },
  );
}

export function readHistory(json: string): History {
  const request = requestSchema.parse(JSON.parse(json));
  const turns = request.messages.map((turn) => ({
    ...turn,
    text: Array.isArray(turn.content) ? turn.content.map(({ text }) => text).join('') : (turn.content ?? ''),
  }));
  const said = (from: typeof turns): string[] => from.filter(({ role }) => role === 'user').map(({ text }) => text);
  return {
    mayCall: Boolean(request.tools?.length) && request.tool_choice !== 'none',
    told: said(turns),
    news: said(turns.slice(turns.findLastIndex(({ role }) => role === 'assistant') + 1)),
    calls: turns
      .flatMap((turn) => turn.tool_calls ?? [])
      .map(({ id, function: { name, arguments: args } }) => ({
        name,
        args,
        result: turns.find((turn) => turn.tool_call_id === id)?.text ?? '',
      })),
    reports: turns.filter(({ role }) => role === 'user' || role === 'tool').flatMap(({ text }) => reportsIn(text)),
  };
}

export function resultOf({ calls }: History, name: string): string | undefined {
  return calls.findLast((call) => call.name === name)?.result;
}

/** The id of the child that was started with this title. */
export function childTitled({ calls }: History, title: string): string | undefined {
  const started = calls.find(({ name, args }) => name === 'subagent' && args.includes(JSON.stringify(title)));
  return started && /\bs_\w+/.exec(started.result)?.[0];
}

/** The latest report of the child with this title, unless more is to come. */
export function reportOf(history: History, title: string): HeardReport | undefined {
  const report = history.reports.findLast(({ sessionId }) => sessionId === childTitled(history, title));
  return report?.state === 'interim' ? undefined : report;
}

/** The `path:line:text` lines of a search. */
export function matchesIn(result = ''): { path: string; line: string; text: string }[] {
  return [...result.matchAll(/^(.+?):(\d+):(.*)$/gm)].map(([, path = '', line = '', text = '']) => ({
    path,
    line,
    text: text.trim(),
  }));
}
