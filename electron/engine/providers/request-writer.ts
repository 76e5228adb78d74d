import type { Dialect, Style } from './dialect.ts';
import type { ModelInput, ToolDescription, Turn, UserTurn } from './input.ts';
import { BRIDGE } from './prompts.ts';
import { IMAGE_TOKENS, tokenUpperBound } from './tokens.ts';

export interface WrittenRequest extends Pick<Dialect, 'path' | 'decoder'> {
  /** A high estimate of its tokens. */
  tokenBound: number;
  body(maxOutput?: number): string;
}

interface Part {
  json: string;
  tokenBound: number;
}

const MAX_SYSTEM_PROMPTS = 256;
const IMAGE_DATA = /url":"data:image\/\w+;base64,[^"]*/g;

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
  return { json, tokenBound: tokenUpperBound(words) + images * IMAGE_TOKENS };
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

function alternate(turns: readonly Turn[]): Turn[] {
  const ordered: Turn[] = [];
  for (const turn of turns) {
    const last = ordered.at(-1);
    if (turn.role === 'user' && last?.role === 'user') ordered[ordered.length - 1] = merge(last, turn);
    else if (turn.role === 'user' && last?.role === 'assistant' && last.results.length > 0) ordered.push(bridge, turn);
    else ordered.push(turn);
  }
  return ordered;
}

/** Writes requests in one style. Each turn and tool is encoded once, so a step costs little and prefixes never shift. */
export class RequestWriter {
  readonly #dialect: Dialect;
  readonly #style: Style;
  readonly #parts = new WeakMap<Turn | ToolDescription, Part>();
  readonly #systems = new Map<string, Part>();

  constructor(dialect: Dialect, style: Style) {
    this.#dialect = dialect;
    this.#style = style;
  }

  write({ system, tools, turns, answerOnly = false, effort: chosen }: ModelInput, cacheKey: string): WrittenRequest {
    const dialect = this.#dialect;
    const style = this.#style;
    const effort = style.quirks.has('reasoning_effort') ? undefined : (chosen ?? style.target.provider.reasoningEffort);
    const ordered = style.quirks.has('turn_order') ? alternate(turns) : turns;
    const history = [this.#systemPart(system), ...ordered.map((turn) => this.#part(turn))];
    const offered = tools.map((tool) => this.#part(tool));
    const list = (parts: Part[]): string => `[${parts.map(({ json }) => json).join(',')}]`;
    return {
      path: dialect.path,
      decoder: dialect.decoder,
      tokenBound: [...history, ...offered].reduce((sum, { tokenBound }) => sum + tokenBound, 0),
      body: (maxOutput) => {
        const hasTools = offered.length > 0;
        const options = dialect.options({ hasTools, answerOnly, effort, maxOutput, cacheKey }, style);
        const head = `{"model":${JSON.stringify(style.target.id)},${hasTools ? `"tools":${list(offered)},` : ''}`;
        return `${head}"${dialect.list}":${list(history)},${JSON.stringify(options).slice(1)}`;
      },
    };
  }

  tokenBoundOf(turn: Turn): number {
    return this.#part(turn).tokenBound;
  }

  #systemPart(text: string): Part {
    if (this.#systems.size > MAX_SYSTEM_PROMPTS) this.#systems.clear();
    const part = this.#systems.get(text) ?? partOf([this.#dialect.system(text)]);
    this.#systems.set(text, part);
    return part;
  }

  #part(source: Turn | ToolDescription): Part {
    let part = this.#parts.get(source);
    if (!part) {
      const dialect = this.#dialect;
      part = partOf('role' in source ? dialect.turn(source, this.#style) : [dialect.tool(source, this.#style)]);
      this.#parts.set(source, part);
    }
    return part;
  }
}
