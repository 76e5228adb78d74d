import { type Decoded, decodeText, WESTERN } from './text.ts';

/** Accents stand alone among ASCII letters; other scripts come in runs of high bytes. */
function looksWestern(bytes: Buffer): boolean {
  const runs = bytes.toString('latin1').match(/[\x80-\xff]+/g) ?? [];
  const inLongRuns = runs.filter((run) => run.length > 2).join('').length;
  return inLongRuns < runs.join('').length / 4;
}

/** As `decodeText`, but tells Shift_JIS, GB18030, Windows-1251 and their kin from Western text. */
export async function decodeAnyText(bytes: Buffer): Promise<Decoded> {
  const plain = decodeText(bytes);
  if (plain.encoding !== WESTERN.name) return plain;
  const first = bytes.findIndex((byte) => byte > 0x7f);
  const sample = bytes.subarray(first, first + 65_536);
  if (looksWestern(sample)) return plain;
  const [{ default: chardet }, { default: iconv }] = await Promise.all([import('chardet'), import('iconv-lite')]);
  // Code is mostly ASCII, which would outvote the few lines that tell the encoding.
  const telling = sample.toString('latin1').match(/[\x80-\xff][^\n]*/g) ?? [];
  for (const { name } of chardet.analyse(Buffer.from(telling.join('\n'), 'latin1'))) {
    if (/^(UTF|ASCII|ISO-8859-1$)/.test(name) || !iconv.encodingExists(name)) continue;
    const text = iconv.decode(bytes, name);
    const encode = (next: string): Buffer => iconv.encode(next, name);
    if (!text.includes('\ufffd') && encode(text).equals(bytes)) return { text, encoding: name, encode };
  }
  return plain;
}
