// Tells a tool call that a model wrote as text, because its server did not parse it, from an answer that quotes one.

/** How much of a line is read to see whether a call starts there. */
const WINDOW = 400;

/** What chat templates put before a call. */
const MARK = [
  /<(?:\w+:)?(?:tool_calls?|tool_use|tools|toolcall|function_calls?|start_function_call)>/,
  /<(?:\w+:)?invoke name=|<function[= ](?:name=)?/,
  /<[|｜](?:tool[_▁]call|python_tag|action_start|start_action|DSML)[^\s>]{0,40}>?/,
  /\[(?:TOOL_CALLS?|TOOL_REQUEST)\]|functools(?=\[)/,
  /(?:<\|channel\|>|assistant)?(?:commentary |analysis |assistant )?to=functions\./,
]
  .map(({ source }) => source)
  .join('|');
/** A mark that is followed by what a call holds, and not by words about it. */
const MARKED_CALL = new RegExp(
  String.raw`^(?:${MARK})\s*(?:[<[{"'\x60]|[\w.:-]+(?:\s*[<>[{(]|\r?\n| json|")|invoke|$)`,
  'i',
);

/** Calls without a mark, which count only if the name that they capture is a tool's. */
const NAMED_CALLS = [
  /^(?:\[\s*)?\{.*?"(?:name|tool|tool_name|function|action|recipient_name)"\s*:\s*"(?:functions\.)?([\w-]+)"\s*,\s*"(?:arguments|parameters|args|params|input|\w+_input)"/s,
  /^(?:\[\s*)?\{\s*"(?:tool|tool_name)"\s*:\s*"([\w-]+)"/,
  /^(?:\[\s*)?\{\s*"(?:arguments|parameters)".*?"name"\s*:\s*"([\w-]+)"/s,
  /^(?:\[(?:(?:tool.call|calling tool):? )?|print\(|call:)?(?:\w+\.)?([\w-]+)(?:\(\s*(?:\w+\s*=|[{"'])|\s*\{\s*"?\w+"?:)(?!.*[)}] \w[^)}\n]*$)/i,
  /^<([\w-]+)(?:>\s*[<{]|\s+\w+=")/,
  /^Action:\s*([\w-]+)\s+Action Input:/,
];

/** Where something that could be a call follows the end of a sentence. */
const AFTER_SENTENCE = /(?<=[.!:。] ?)[<[{]|<\|channel\|>/g;
const FENCE = /^(?:`{3,}|~{3,})/;
const QUOTED_LINE = /^(?: {4}|\t|\s*>)/;
const QUOTING = /\b(?:example|for instance|e\.g|like|such as|syntax|format|form|would|emits?|wrote)\b.*:\W*$/i;
const ANNOUNCING = /\b(?:I(?:['’]ll| will| need to| am going|['’]m going)|let me|let['’]s|calling)\b/i;

function startsCall(text: string, tools: ReadonlySet<string>): boolean {
  if (/^\*\*\* Begin Patch\r?\n/.test(text)) return tools.has('apply_patch');
  return MARKED_CALL.test(text) || NAMED_CALLS.some((form) => tools.has(form.exec(text)?.[1] ?? ''));
}

function lastSentence(text: string): string {
  return (
    text
      .slice(-WINDOW)
      .trim()
      .split(/[.!?] /)
      .at(-1) ?? ''
  );
}

/** A call that follows a sentence on the same line counts if no words follow it there. */
function callWithin(line: string, rest: string, tools: ReadonlySet<string>): boolean {
  if (!/[>\]}{]$/.test(line)) return false;
  const prose = line.replace(/`[^`]*`/g, '…');
  const text = `${prose}\n${rest}`;
  for (const { index } of prose.matchAll(AFTER_SENTENCE)) {
    if (startsCall(text.slice(index, index + WINDOW), tools)) return !QUOTING.test(lastSentence(prose.slice(0, index)));
  }
  return false;
}

/** In a code block, a call is taken as meant only if it ends the text, and is announced or stands alone. */
export function holdsCall(whole: string, offered: readonly { name: string }[]): boolean {
  const tools = new Set(offered.map(({ name }) => name));
  const text = whole.trim();
  let leadIn = '';
  let block: { fence: string; isCall: boolean } | undefined;
  let next = 0;
  for (const raw of text.split('\n')) {
    const start = next;
    next += raw.length + 1;
    const line = raw.trim();
    const fence = FENCE.exec(line)?.[0];
    const rest = text.slice(next, next + WINDOW).trimStart();
    if (block) {
      if (next > text.length) return block.isCall;
      if (fence === line && fence.startsWith(block.fence)) block = undefined;
    } else if (fence) {
      const meant = leadIn === '' || (ANNOUNCING.test(leadIn) && !QUOTING.test(leadIn));
      block = { fence, isCall: meant && startsCall(rest, tools) };
    } else if (line && !QUOTED_LINE.test(raw)) {
      // The lines of a quoted call are as little meant as its first.
      if (QUOTING.test(leadIn) && !/^[\p{L}*#]/u.test(line)) continue;
      const from = text.slice(start, start + WINDOW).trimStart();
      if ((!QUOTING.test(leadIn) && startsCall(from, tools)) || callWithin(line, rest, tools)) return true;
      leadIn = lastSentence(line);
    }
  }
  return false;
}
