// A file's name is bytes, and need not be UTF-8. In a string, such a name keeps each byte above 127 as a lone surrogate.
import { isUtf8 } from 'node:buffer';

const ESCAPE = 0xdc00;
const ESCAPED = /([\udc80-\udcff])/u;

export function decodeNames(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replace(/[\x80-\xff]+/g, (text) => {
    const run = Buffer.from(text, 'latin1');
    return isUtf8(run) ? run.toString() : [...run].map((byte) => String.fromCharCode(ESCAPE + byte)).join('');
  });
}

export function encodeNames(text: string): Buffer {
  return Buffer.concat(
    text.split(ESCAPED).map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - ESCAPE) : Buffer.from(part))),
  );
}

/** Such a name cannot be passed to a program as an argument. */
export function hasRawBytes(path: string): boolean {
  return ESCAPED.test(path);
}

/** The path as `node:fs` must be given it. */
export function onDisk(path: string): string | Buffer {
  return hasRawBytes(path) ? encodeNames(path) : path;
}
