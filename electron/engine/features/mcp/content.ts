import type { CallResult } from '#shared/calls.ts';
import { isObject } from '#shared/json.ts';
import { MAX_IMAGE_BYTES, MAX_IMAGES } from '#shared/limits.ts';
import type { Image } from '#shared/messages.ts';
import type { Block, Called, Contents } from './wire.ts';

const IMAGE_TYPES: Image['mediaType'][] = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];

/** Servers are asked to repeat structured content as text, and some wrap their text as `{ result }`. Others only sum it up. */
function isRepeated(structured: unknown, texts: string[]): boolean {
  const values = isObject(structured) ? Object.values(structured) : [];
  const forms = [structured, ...(values.length === 1 ? values : [])];
  const squeeze = (text: string): string => text.replace(/\s/g, '');
  const said = squeeze(texts.join(''));
  return forms.some((form) => said === squeeze(typeof form === 'string' ? form : JSON.stringify(form)));
}

/** Turns MCP content into what a model can take: text and pictures. The rest is named, never dropped unseen. */
export function resultOf({ content, structuredContent, isError }: Called): CallResult {
  const images: Image[] = [];
  const binary = (base64: string, type = 'unknown type'): string => {
    const bytes = Buffer.byteLength(base64, 'base64');
    const mediaType = IMAGE_TYPES.find((known) => known === type);
    if (!mediaType || bytes > MAX_IMAGE_BYTES || images.length === MAX_IMAGES) {
      return `[${bytes} bytes of ${type}, not shown]`;
    }
    return `[Image ${images.push({ mediaType, base64 })}]`;
  };
  const resource = ({ uri, text, blob = '', mimeType }: Contents): string => {
    const readable = mimeType?.startsWith('text/') ? Buffer.from(blob, 'base64').toString() : undefined;
    return `[Resource ${uri}]\n${text ?? readable ?? binary(blob, mimeType)}`;
  };
  const describe = (block: Block): string => {
    if (block.type === 'resource_link') return `[Link to the resource ${block.uri}: ${block.name}]`;
    if (block.resource) return resource(block.resource);
    if (block.data !== undefined) return binary(block.data, block.mimeType);
    return block.text ?? `[Content of type ${block.type}, not shown]`;
  };

  const parts = (content ?? []).map(describe);
  if (structuredContent != null && !isRepeated(structuredContent, parts)) parts.push(JSON.stringify(structuredContent));
  return {
    outcome: isError ? 'error' : 'ok',
    output: parts.join('\n') || '(no output)',
    ...(images.length > 0 && { images }),
  };
}

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).replace(/[\ud800-\udbff]$/, '')}… [cut]` : text;
}
