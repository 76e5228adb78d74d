import type { Tool } from '../tools/tool.ts';
import type { Dialect, Style } from './dialect.ts';
import type { Turn, UserTurn } from './history/turns.ts';
import { IMAGE_WEIGHT, weigh } from './history/weight.ts';
import { BRIDGE } from './prompts.ts';

/** What a model is asked. */
export interface Question {
  system: string;
  tools: readonly Tool[];
  turns: readonly Turn[];
  answerOnly?: boolean;
}

export interface WrittenRequest {
  /** A high estimate of its tokens. */
  weight: number;
  body(maxOutput?: number): string;
}

interface Part {
  json: string;
  weight: number;
}

const IMAGE_DATA = /"data:image\/\w+;base64,[^"]*"/g;

function partOf(items: object[]): Part {
  const json = JSON.stringify(items).slice(1, -1);
  let images = 0;
  const words = json.replace(IMAGE_DATA, () => {
    images++;
    return '';
  });
  return { json, weight: weigh(words) + images * IMAGE_WEIGHT };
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
  readonly dialect: Dialect;
  readonly #style: Style;
  readonly #parts = new WeakMap<Turn | Tool, Part>();
  #system: { text: string; part: Part } | undefined;

  constructor(dialect: Dialect, style: Style) {
    this.dialect = dialect;
    this.#style = style;
  }

  write({ system, tools, turns, answerOnly = false }: Question, cacheKey: string): WrittenRequest {
    const { dialect } = this;
    const style = this.#style;
    if (this.#system?.text !== system) this.#system = { text: system, part: partOf([dialect.system(system)]) };
    const ordered = style.quirks.has('turn_order') ? alternate(turns) : turns;
    const history = [this.#system.part, ...ordered.map((turn) => this.#part(turn))];
    const offered = tools.map((tool) => this.#part(tool));
    const list = (parts: Part[]): string => `[${parts.map(({ json }) => json).join(',')}]`;
    return {
      weight: [...history, ...offered].reduce((sum, { weight }) => sum + weight, 0),
      body: (maxOutput) => {
        const hasTools = offered.length > 0;
        const options = dialect.options({ system, hasTools, answerOnly, maxOutput, cacheKey }, style);
        const head = `{"model":${JSON.stringify(style.target.id)},${hasTools ? `"tools":${list(offered)},` : ''}`;
        return `${head}"${dialect.list}":${list(history)},${JSON.stringify(options).slice(1)}`;
      },
    };
  }

  weightOf(turn: Turn): number {
    return this.#part(turn).weight;
  }

  #part(source: Turn | Tool): Part {
    let part = this.#parts.get(source);
    if (!part) {
      const { dialect } = this;
      part = partOf('role' in source ? dialect.turn(source, this.#style) : [dialect.tool(source, this.#style)]);
      this.#parts.set(source, part);
    }
    return part;
  }
}
