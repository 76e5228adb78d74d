// A Llama model in GGUF whose weights are set, not trained, so that a real server can play a script with no download.
import { writeFileSync } from 'node:fs';

/** The model says `text` if `cue` is anywhere in its prompt and no later line's cue is. The first line needs no cue. */
export interface Line {
  cue?: string;
  text: string;
}

const WIDTH = 64;
const ALIGNMENT = 32;
/** Each reply is this many tokens, so that it streams in pieces. */
const PIECES = 8;
const CONTEXT = 32_768;
const KIND = { normal: 1, unknown: 2, control: 3, literal: 4, byte: 6 };
const FIELD = { u32: 4, i32: 5, f32: 6, string: 8, list: 9 };
const LETTERS = [...'▁abcdefghijklmnopqrstuvwxyz'];
const END_OF_TEXT = 2;

const u32 = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value: number): Buffer => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const f32 = (value: number): Buffer => Buffer.from(Float32Array.of(value).buffer);
const string = (text: string): Buffer => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
const list = (type: number, items: Buffer[]): Buffer[] => [u32(FIELD.list), u32(type), u64(items.length), ...items];

interface Token {
  text: string;
  kind: number;
  /** The one dimension that its embedding points along, and how far. Ordinary text points along the first. */
  sets?: [dimension: number, length: number];
  /** It is the next token when this dimension is the largest. */
  follows?: number[];
}

/**
 * Each line has a run of dimensions: the first leads to its first piece, each piece leads to the next, and the last to
 * the end of the text. A cue has a dimension of its own, which attention carries to its line's first.
 */
const startOf = (line: number): number => line * (PIECES + 2);
const cueOf = (line: number): number => startOf(line) + PIECES + 1;

function vocabulary(lines: Line[]): Token[] {
  const words = [...LETTERS, ...LETTERS.flatMap((first) => LETTERS.map((second) => first + second))];
  const bytes = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`);
  const scripted = lines.flatMap(({ cue, text }, line): Token[] => [
    ...(cue ? [{ text: cue, kind: KIND.literal, sets: [cueOf(line), 1] } satisfies Token] : []),
    ...Array.from({ length: PIECES }, (_, piece): Token => {
      const [from, to] = [piece, piece + 1].map((cut) => Math.floor((text.length * cut) / PIECES));
      const at = startOf(line) + piece;
      // Longer than anything that attention adds, so that a reply once begun is finished.
      return { text: text.slice(from, to), kind: KIND.normal, sets: [at + 1, 1e14], follows: [at] };
    }),
  ]);
  return [
    { text: '<unk>', kind: KIND.unknown },
    { text: '<s>', kind: KIND.control },
    { text: '<|im_end|>', kind: KIND.control, follows: lines.map((_, line) => startOf(line) + PIECES) },
    ...bytes.map((text) => ({ text, kind: KIND.byte })),
    ...words.map((text) => ({ text, kind: KIND.normal })),
    ...scripted,
  ];
}

/** With no queries or keys, attention is the mean over the whole prompt. Each cue outweighs those before it. */
function tensorsOf(tokens: Token[], lines: Line[]): [name: string, shape: number[], values: Float32Array][] {
  const matrix = (
    rows: number,
    cells: [row: number, column: number, value: number][] = [],
  ): [number[], Float32Array] => {
    const values = new Float32Array(rows * WIDTH);
    for (const [row, column, value] of cells) values[row * WIDTH + column] = value;
    return [[WIDTH, rows], values];
  };
  const cued = [...lines.keys()].slice(1);
  const ones = new Float32Array(WIDTH).fill(1);
  const tensors: Record<string, [number[], Float32Array]> = {
    token_embd: matrix(
      tokens.length,
      tokens.map(({ sets = [0, 1] }, id) => [id, ...sets]),
    ),
    output: matrix(
      tokens.length,
      tokens.flatMap(({ follows = [] }, id) => follows.map((at): [number, number, number] => [id, at, 10])),
    ),
    'blk.0.attn_v': matrix(
      WIDTH,
      cued.map((line) => [cueOf(line), cueOf(line), 1]),
    ),
    'blk.0.attn_output': matrix(
      WIDTH,
      cued.map((line) => [startOf(line), cueOf(line), 1e4 * 100 ** line]),
    ),
  };
  for (const name of ['attn_q', 'attn_k', 'ffn_gate', 'ffn_up', 'ffn_down']) tensors[`blk.0.${name}`] = matrix(WIDTH);
  for (const name of ['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm']) tensors[name] = [[WIDTH], ones];
  return Object.entries(tensors).map(([name, tensor]) => [`${name}.weight`, ...tensor]);
}

/** Takes up to five lines, none of whose pieces may be the same text as another token. */
export function writeTinyModel(path: string, lines: Line[], template: string): void {
  const tokens = vocabulary(lines);
  const tensors = tensorsOf(tokens, lines);
  const texts = {
    'general.architecture': 'llama',
    'tokenizer.ggml.model': 'llama',
    'tokenizer.chat_template': template,
  };
  const counts = {
    'llama.context_length': CONTEXT,
    'llama.embedding_length': WIDTH,
    'llama.feed_forward_length': WIDTH,
    'llama.block_count': 1,
    'llama.attention.head_count': 1,
    'tokenizer.ggml.eos_token_id': END_OF_TEXT,
  };
  const fields = [
    ...Object.entries(texts).map(([key, text]) => [string(key), u32(FIELD.string), string(text)]),
    ...Object.entries(counts).map(([key, count]) => [string(key), u32(FIELD.u32), u32(count)]),
    [string('llama.attention.layer_norm_rms_epsilon'), u32(FIELD.f32), f32(1e-9)],
    [
      string('tokenizer.ggml.tokens'),
      ...list(
        FIELD.string,
        tokens.map(({ text }) => string(text)),
      ),
    ],
    [
      string('tokenizer.ggml.token_type'),
      ...list(
        FIELD.i32,
        tokens.map(({ kind }) => u32(kind)),
      ),
    ],
  ];
  let offset = 0;
  const index = tensors.flatMap(([name, shape, { byteLength }]) => {
    offset += byteLength;
    return [string(name), u32(shape.length), ...shape.map(u64), u32(0), u64(offset - byteLength)];
  });
  const head = Buffer.concat([
    Buffer.from('GGUF'),
    u32(3),
    u64(tensors.length),
    u64(fields.length),
    ...fields.flat(),
    ...index,
  ]);
  const padded = Buffer.concat([head], Math.ceil(head.length / ALIGNMENT) * ALIGNMENT);
  writeFileSync(path, Buffer.concat([padded, ...tensors.map(([, , values]) => Buffer.from(values.buffer))]));
}
