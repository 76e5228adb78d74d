import type { Dialect, Style } from './dialect.ts';
import type { ModelInput, ToolDescription, Turn, UserTurn } from './input.ts';
import { IMAGE_TOKENS, tokenUpperBound } from './limits.ts';
import { BRIDGE, RESULT_IMAGES } from './prompts.ts';
import { takenEffort } from './quirks.ts';

export interface WrittenRequest extends Pick<Dialect, 'path' | 'decoder'> {
  /** A high estimate of its tokens. */
  tokenBound: number;
  headers?: Record<string, string>;
  /** The output limit that it carries when none is given. */
  defaultMaxOutput?: number;
  /** It asks the provider to cache its prompt. */
  marked?: boolean;
  body(maxOutput?: number): Buffer;
}

interface Part {
  /** Items of a JSON list, after a comma. A request then only copies them, which is far quicker than encoding text. */
  bytes: Buffer;
  tokenBound: number;
}

const MAX_SYSTEM_PROMPTS = 256;
const IMAGE_DATA = /(url":"data:image\/\w+;base64,|"media_type":"image\/\w+","data":")[^"]*/g;

/** Text that was cut between the halves of a surrogate pair is refused as invalid JSON, in every later request too. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? value.replace(/\p{Surrogate}/gu, '\ufffd') : value;
}

function partOf(items: object[]): Part {
  const json = JSON.stringify(items, wellFormed).slice(1, -1);
  let images = 0;
  const words = json.replace(IMAGE_DATA, () => {
    images++;
    return '';
  });
  return { bytes: Buffer.from(json && `,${json}`), tokenBound: tokenUpperBound(words) + images * IMAGE_TOKENS };
}

function listField(name: string, parts: Part[]): Buffer[] {
  const [first, ...rest] = parts.map(({ bytes }) => bytes).filter(({ length }) => length > 0);
  return first ? [Buffer.from(`"${name}":[`), first.subarray(1), ...rest, Buffer.from('],')] : [];
}

const bridge: Turn = {
  role: 'assistant',
  reply: { id: '', model: '', text: BRIDGE, reasoning: '', calls: [] },
  results: [],
};

function merge(first: UserTurn, second: UserTurn): UserTurn {
  const images = [...(first.images ?? []), ...(second.images ?? [])];
  return { role: 'user', text: `${first.text}\n\n${second.text}`, images };
}

/** Images in results reach a chat model as a user turn, which has to take its place in the order too. */
function splitOffImages(turn: Turn): Turn[] {
  const images = turn.role === 'assistant' ? turn.results.flatMap((result) => result.images ?? []) : [];
  if (turn.role === 'user' || images.length === 0) return [turn];
  const results = turn.results.map((result) => ({ ...result, images: undefined }));
  return [
    { ...turn, results },
    { role: 'user', text: RESULT_IMAGES, images },
  ];
}

function alternate(turns: readonly Turn[]): Turn[] {
  const ordered: Turn[] = [];
  for (const turn of turns.flatMap(splitOffImages)) {
    const last = ordered.at(-1);
    if (turn.role === 'user' && last?.role === 'user') ordered[ordered.length - 1] = merge(last, turn);
    else if (turn.role === 'user' && last?.role === 'assistant' && last.results.length > 0) ordered.push(bridge, turn);
    else ordered.push(turn);
  }
  return ordered;
}

/** The last turn, and the one that ended the request before: a provider looks back only 20 blocks from a mark. */
function turnsToMark(turns: readonly Turn[]): number[] {
  return [turns.length - 1, turns.findLastIndex(({ role }) => role === 'assistant') - 1];
}

/** Writes requests in one style. Each turn and tool is encoded once, so a step costs little and prefixes never shift. */
export class RequestWriter {
  readonly #dialect: Dialect;
  readonly #style: Style;
  readonly #parts = { plain: new WeakMap<object, Part>(), marked: new WeakMap<object, Part>() };
  readonly #systems = new Map<string, Part>();

  constructor(dialect: Dialect, style: Style) {
    this.#dialect = dialect;
    this.#style = style;
  }

  write(input: ModelInput, cacheKey: string): WrittenRequest {
    const dialect = this.#dialect;
    const style = this.#style;
    const { target, quirks } = style;
    const effort = takenEffort(input.effort ?? target.provider.reasoningEffort, quirks);
    const turns = quirks.has('turn_order') ? alternate(input.turns) : input.turns;
    const hasTools = input.tools.length > 0;
    // Writing to the cache costs extra, and nothing follows a single question without tools.
    const marked = (hasTools || turns.length > 1) && !quirks.has('cache_control') && dialect.needsMarks(style);
    const marks = marked ? turnsToMark(turns) : [];
    const system = this.#systemPart(input, marked);
    const history = turns.map((turn, at) => this.#part(turn, marks.includes(at)));
    const tools = input.tools.map((tool, at) => this.#part(tool, marked && at === input.tools.length - 1));
    const forbidsCalls = hasTools && input.answerOnly === true && !quirks.has('tool_choice');
    return {
      path: dialect.path,
      decoder: dialect.decoder,
      headers: dialect.headers?.(effort, style),
      defaultMaxOutput: dialect.defaultMaxOutput?.(style),
      marked,
      tokenBound: [system, ...history, ...tools].reduce((sum, { tokenBound }) => sum + tokenBound, 0),
      body: (maxOutput) => {
        const options = dialect.options({ forbidsCalls, effort, maxOutput, cacheKey, marked }, style);
        const prompt = dialect.systemField
          ? [...listField(dialect.systemField, [system]), ...listField(dialect.list, history)]
          : listField(dialect.list, [system, ...history]);
        const [start, end] = [`{"model":${JSON.stringify(target.id)},`, JSON.stringify(options).slice(1)];
        return Buffer.concat([Buffer.from(start), ...listField('tools', tools), ...prompt, Buffer.from(end)]);
      },
    };
  }

  tokenBoundOf(turn: Turn): number {
    return this.#part(turn, false).tokenBound;
  }

  #systemPart({ system, ownSystem = '' }: ModelInput, marked: boolean): Part {
    if (this.#systems.size > MAX_SYSTEM_PROMPTS) this.#systems.clear();
    const key = `${marked}\0${ownSystem}\0${system}`;
    const part = this.#systems.get(key) ?? partOf(this.#dialect.system(system, ownSystem, marked));
    this.#systems.set(key, part);
    return part;
  }

  #part(source: Turn | ToolDescription, marked: boolean): Part {
    const parts = this.#parts[marked ? 'marked' : 'plain'];
    let part = parts.get(source);
    if (!part) {
      const dialect = this.#dialect;
      const style = this.#style;
      part = partOf('role' in source ? dialect.turn(source, style, marked) : [dialect.tool(source, style, marked)]);
      parts.set(source, part);
    }
    return part;
  }
}
