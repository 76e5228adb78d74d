// Tells a tool call that a model wrote as text, because its server did not parse it, from an answer that quotes one.

/** How much of a line is read to see whether a call starts there. */
const WINDOW = 400;

/** What chat templates put before a call. */
const MARK = [
  /<(?:\w+:)?(?:tool_calls?|tool_use|tools|toolcall|function_calls?|start_function_call)>/,
  /<(?:\w+:)?invoke name=|<function[= ](?:name=)?/,
  /<[|｜](?:tool[_▁]call|function_call|python_tag|action_start|start_action|DSML)[^\s>]{0,40}>?/,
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

const ARGUMENT = 'command|cmd|path|file_path|pattern|query|url|prompt';
/** Calls without a mark, which count only if the name that they capture is a tool's. */
const NAMED_CALLS = [
  /^(?:\[\s*)?\{.*?"(?:name|tool|tool_name|function|action|recipient_name)"\s*:\s*"(?:functions\.)?([\w-]+)"\s*,\s*"(?:arguments|parameters|args|params|input|\w+_input)"/s,
  /^(?:\[\s*)?\{\s*"(?:tool|tool_name)"\s*:\s*"([\w-]+)"/,
  /^\{\s*"type"\s*:\s*"(?:tool_use|function)".*?"name"\s*:\s*"([\w-]+)"/s,
  new RegExp(String.raw`^\{\s*(?:"name"\s*:\s*)?"([\w-]+)"\s*(?:,|:\s*\{)\s*"(?:${ARGUMENT})"`),
  /^(?:\[\s*)?\{\s*"(?:arguments|parameters)".*?"name"\s*:\s*"([\w-]+)"/s,
  /^(?:\[(?:(?:tool.call|calling tool):? )?|print\(|call:)?(?:\w+\.)?([\w-]+)(?:\(\s*(?:\w+\s*=|[{"'])|\s*\{\s*"?\w+"?:)(?!.*[)}] \w[^)}\n]*$)/i,
  /^<([\w-]+)(?:>\s*[<{]|\s+\w+=")/,
  /^<tool name="([\w-]+)"/,
  /^<([\w-]+)>[^<]+<\/\1>\s*$/,
  /^(?:Action|Tool):\s*([\w-]+)\s+(?:Action Input|Arguments|Input):/,
];

/** Where something that could be a call follows the end of a sentence. */
const AFTER_SENTENCE = /(?<=[.!:。：] ?)[<[{]|<\|channel\|>/g;
const AFTER_WORD = /(?<=\S ?)[<[{]/g;
const FENCE = /^(?:`{3,}|~{3,})/;
const QUOTED_LINE = /^(?: {4}|\t|\s*>)/;
const QUOTING = /\b(?:example|for instance|e\.g|like|such as|syntax|format|form|would|emits?|wrote)\b.*:\W*$/i;
const ANNOUNCING =
  /\b(?:I(?:['’]ll| will| would like| am going|['’]m going)|(?:I|we) need to|let me|let['’]s|calling|here is the (?:tool )?call)\b/i;
const SHOWING = /\b(?:show|quote|illustrate|explain|example)\b/i;

const announces = (sentence: string): boolean => ANNOUNCING.test(sentence) && !SHOWING.test(sentence);
const quotes = (sentence: string): boolean => QUOTING.test(sentence) && !announces(sentence);

function startsCall(text: string, tools: ReadonlySet<string>): boolean {
  if (/^\*\*\* Begin Patch\r?\n/.test(text)) return tools.has('apply_patch');
  const quoted = text.replaceAll("'", '"');
  return MARKED_CALL.test(text) || NAMED_CALLS.some((form) => tools.has(form.exec(quoted)?.[1] ?? ''));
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
  const announced = announces(lastSentence(prose.slice(0, prose.search(/[<[{]/))));
  for (const { index } of prose.matchAll(announced ? AFTER_WORD : AFTER_SENTENCE)) {
    if (startsCall(text.slice(index, index + WINDOW), tools)) return !quotes(lastSentence(prose.slice(0, index)));
  }
  return false;
}

/** In a code block, a call is taken as meant only if it is announced or stands alone, and nothing but plans follows it. */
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
      if (fence !== line || !fence.startsWith(block.fence)) continue;
      if (block.isCall && announces(rest)) return true;
      block = undefined;
    } else if (fence) {
      const meant = leadIn === '' || announces(leadIn);
      block = { fence, isCall: meant && startsCall(rest, tools) };
    } else if (line && !QUOTED_LINE.test(raw)) {
      // The lines of a quoted call are as little meant as its first.
      if (quotes(leadIn) && !/^[\p{L}*#]/u.test(line)) continue;
      const from = text.slice(start, start + WINDOW).trimStart();
      if ((!quotes(leadIn) && startsCall(from, tools)) || callWithin(line, rest, tools)) return true;
      leadIn = lastSentence(line);
    }
  }
  return false;
}
