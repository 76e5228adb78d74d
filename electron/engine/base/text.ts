import { isUtf8 } from 'node:buffer';

export interface Decoded {
  text: string;
  /** A name for people, such as `UTF-16LE`. */
  encoding: string;
  /** Back to bytes, with the same byte order mark. Characters that the encoding lacks do not survive. */
  encode(text: string): Buffer;
}

interface Codec {
  name: string;
  decode(bytes: Buffer): string;
  encode(text: string): Buffer;
}

const UTF8: Codec = { name: 'UTF-8', decode: (bytes) => bytes.toString('utf8'), encode: (text) => Buffer.from(text) };

const UTF16LE: Codec = {
  name: 'UTF-16LE',
  decode: (bytes) => bytes.toString('utf16le'),
  encode: (text) => Buffer.from(text, 'utf16le'),
};

const UTF16BE: Codec = {
  name: 'UTF-16BE',
  decode: (bytes) => UTF16LE.decode(Buffer.from(bytes.subarray(0, bytes.length & ~1)).swap16()),
  encode: (text) => UTF16LE.encode(text).swap16(),
};

/** Bytes 0x80 to 0x9F. The five unassigned ones map to themselves, so that any bytes survive a round trip. */
const WESTERN_ROW = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

export const WESTERN: Codec = {
  name: 'windows-1252',
  decode: (bytes) => bytes.toString('latin1').replace(/[\x80-\x9f]/g, (c) => WESTERN_ROW[c.charCodeAt(0) - 0x80] ?? c),
  encode: (text) => {
    const narrow = (c: string): string =>
      WESTERN_ROW.includes(c) ? String.fromCharCode(0x80 + WESTERN_ROW.indexOf(c)) : '?';
    return Buffer.from(text.replace(/[\u0100-\uffff]/g, narrow), 'latin1');
  },
};

const SEQUENCE_OR_BYTE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;
/** Stray bytes become private-use characters from here on, which turn back into the same bytes. */
const STRAY = 0xf700;

const DAMAGED_UTF8: Codec = {
  name: 'UTF-8 with stray bytes',
  decode: (bytes) =>
    bytes.toString('latin1').replace(SEQUENCE_OR_BYTE, (run) => {
      const piece = Buffer.from(run, 'latin1');
      return isUtf8(piece) ? piece.toString('utf8') : String.fromCharCode(...[...piece].map((byte) => STRAY + byte));
    }),
  encode: (text) =>
    Buffer.concat(
      text
        .split(/([\uf780-\uf7ff])/)
        .map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - STRAY) : Buffer.from(part))),
    ),
};

const MARKS: [Buffer, Codec][] = [
  [Buffer.of(0xef, 0xbb, 0xbf), UTF8],
  [Buffer.of(0xff, 0xfe), UTF16LE],
  [Buffer.of(0xfe, 0xff), UTF16BE],
];

const SAMPLE_BYTES = 8192;

/** Without a mark, UTF-16 shows by the zero half of its ASCII characters. */
function unmarkedUtf16(bytes: Buffer): Codec | undefined {
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  if (bytes.length % 2 || !sample.includes(0)) return undefined;
  return [UTF16LE, UTF16BE].find((codec) => {
    const text = codec.decode(sample);
    return !/[^\t-\r -\uffff]/.test(text) && text.replace(/[^\t-~]/g, '').length > text.length / 2;
  });
}

function eightBitCodec(bytes: Buffer, marked: boolean): Codec {
  if (isUtf8(bytes)) return UTF8;
  const runs = bytes.toString('latin1', 0, 2 ** 20).match(SEQUENCE_OR_BYTE) ?? [];
  const sequences = runs.filter((run) => run.length > 1).length;
  return marked || sequences >= runs.length * 0.6 ? DAMAGED_UTF8 : WESTERN;
}

/** Reads UTF-8 and UTF-16, with or without a byte order mark, and anything else as Windows-1252. */
export function decodeText(data: Uint8Array): Decoded {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  const [mark, marked] = MARKS.find(([start]) => bytes.subarray(0, start.length).equals(start)) ?? [Buffer.of()];
  const body = bytes.subarray(mark.length);
  const codec =
    marked === UTF8 ? eightBitCodec(body, true) : (marked ?? unmarkedUtf16(body) ?? eightBitCodec(body, false));
  return {
    text: codec.decode(body),
    encoding: codec.name,
    encode: (text) => Buffer.concat([mark, codec.encode(text)]),
  };
}

/** Judged by the start alone, so that it is cheap for any size. */
export function isBinary(bytes: Uint8Array): boolean {
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  return sample.includes(0) && decodeText(sample).text.includes('\0');
}
