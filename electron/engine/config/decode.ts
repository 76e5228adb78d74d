export function decodeText(bytes: Uint8Array): { text: string } {
  return { text: new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes) };
}

export function encodeText(text: string, _like: { text: string }): Buffer {
  return Buffer.from(text);
}
