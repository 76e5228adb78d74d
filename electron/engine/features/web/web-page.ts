import { Fault } from '#shared/errors.ts';
import { decodeAnyText } from '../../base/legacy-text.ts';
import { isBinary } from '../../base/text.ts';

const MAX_PAGE_BYTES = 2 * 2 ** 20;

async function readBounded(response: Response): Promise<{ bytes: Buffer; whole: boolean }> {
  const chunks: Uint8Array[] = [];
  // Some servers compress without being asked to.
  const zipped = response.headers.get('content-encoding') === 'gzip';
  const reader = (zipped ? response.body?.pipeThrough(new DecompressionStream('gzip')) : response.body)?.getReader();
  for (let size = 0; reader; ) {
    const { value } = await reader.read();
    if (!value) break;
    chunks.push(value);
    size += value.length;
    if (size > MAX_PAGE_BYTES) {
      await reader.cancel();
      return { bytes: Buffer.concat(chunks, MAX_PAGE_BYTES), whole: false };
    }
  }
  return { bytes: Buffer.concat(chunks), whole: true };
}

async function decode(bytes: Buffer, type: string): Promise<string> {
  const declared = /charset=["']?([\w-]+)/i.exec(
    `${type} ${/html/.test(type) ? bytes.toString('latin1', 0, 1024) : ''}`,
  )?.[1];
  if (declared && !/^(utf-?8|iso-8859-1|us-ascii)$/i.test(declared)) {
    const { default: iconv } = await import('iconv-lite');
    if (iconv.encodingExists(declared)) return iconv.decode(bytes, declared);
  }
  return (await decodeAnyText(bytes)).text;
}

function tableRow(content: string, row: HTMLElement): string {
  const first = row.closest('table')?.querySelector('tr') === row;
  return `\n|${content}${first ? `\n|${' --- |'.repeat(row.children.length)}` : ''}`;
}

async function toMarkdown(html: string, url: URL): Promise<string> {
  const { default: Turndown } = await import('turndown');
  const absolute = (href: string): string => (URL.canParse(href, url.href) ? new URL(href, url).href : href);
  return new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' })
    .remove((node) => /^(script|style|noscript|template|svg|iframe|nav|select)$/i.test(node.nodeName))
    .addRule('title', { filter: 'title', replacement: (content) => `${content}\n\n` })
    .addRule('image', { filter: 'img', replacement: (_, node) => node.getAttribute('alt') ?? '' })
    .addRule('code', {
      filter: 'pre',
      replacement: (_, node) => `\n\n\`\`\`\n${node.textContent?.trimEnd()}\n\`\`\`\n\n`,
    })
    .addRule('cell', { filter: ['th', 'td'], replacement: (content) => ` ${content.trim().replace(/\s+/g, ' ')} |` })
    .addRule('row', { filter: 'tr', replacement: tableRow })
    .addRule('rows', { filter: ['thead', 'tbody', 'tfoot'], replacement: (content) => content })
    .addRule('link', {
      filter: 'a',
      replacement: (content, node) => {
        const href = node.getAttribute('href') ?? '#';
        return /^(#|javascript:|data:)/.test(href) || !content.trim()
          ? content
          : `[${content.trim()}](${absolute(href)})`;
      },
    })
    .turndown(html);
}

/** HTML as Markdown, and other text as it is. */
export async function pageText(response: Response, url: URL): Promise<string> {
  const type = response.headers.get('content-type') ?? '';
  const { bytes, whole } = await readBounded(response);
  if (/^(image\/(?!svg)|audio|video|font|application\/(pdf|zip))/.test(type) || isBinary(bytes)) {
    throw new Fault(`${url} is ${type || 'binary data'}, not a page of text.`);
  }
  const text = await decode(bytes, type);
  const isHtml = type ? /html/.test(type) : /^\s*<(!doctype )?html/i.test(text);
  const page = isHtml ? await toMarkdown(text, url) : text;
  return whole ? page : `${page}\n\n[Only the first 2 MB were fetched.]`;
}
