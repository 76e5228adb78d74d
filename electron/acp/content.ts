// Translates values between ACP's shapes and ours.
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type * as acp from '@agentclientprotocol/sdk';
import type { CallKind, FileDiff } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import { type Image, imageTypes } from '#shared/messages.ts';
import type { McpServerSettings } from '#shared/settings.ts';

export const TOOL_KINDS: Record<CallKind, acp.ToolKind> = {
  read: 'read',
  search: 'search',
  edit: 'edit',
  command: 'execute',
  delegate: 'think',
  other: 'other',
};

export function textContent(text: string): acp.ToolCallContent {
  return { type: 'content', content: { type: 'text', text } };
}

/** ACP wants the text before and after, so each hunk becomes a diff of its own. */
export function diffContent(cwd: string, { path, change, patch }: FileDiff): acp.ToolCallContent[] {
  return patch
    .split(/^@@.*\n?/m)
    .slice(1)
    .map((hunk) => {
      const side = (sign: string): string =>
        hunk
          .split('\n')
          .flatMap((line) => (line[0] === ' ' || line[0] === sign ? `${line.slice(1)}\n` : []))
          .join('');
      return {
        type: 'diff',
        path: resolve(cwd, path),
        oldText: change === 'added' ? null : side('-'),
        newText: side('+'),
      };
    });
}

/** Editors name the lines of a selection in the fragment. */
function locationOf(uri: string): string {
  try {
    return `${fileURLToPath(uri)}${new URL(uri).hash}`;
  } catch (error) {
    // Node refuses what is not a local file's address with a TypeError, and a bad escape with a URIError.
    if (!(error instanceof TypeError || error instanceof URIError)) throw error;
    return uri;
  }
}

function imageOf({ mimeType, data }: acp.ImageContent): Image {
  const mediaType = imageTypes.find((type) => type === mimeType);
  if (!mediaType) throw new Fault(`Images must be PNG, JPEG, GIF or WebP, not ${mimeType}.`, 'usage');
  return { mediaType, base64: data };
}

function textOf(block: acp.ContentBlock): string[] {
  switch (block.type) {
    case 'text':
      return [block.text];
    case 'resource_link':
      return [locationOf(block.uri)];
    case 'resource': {
      const { resource } = block;
      const place = locationOf(resource.uri);
      return [
        'text' in resource ? `<attachment from=${JSON.stringify(place)}>\n${resource.text}\n</attachment>` : place,
      ];
    }
    case 'image':
      return [];
    case 'audio':
      throw new Fault('Coppice does not accept audio.', 'usage');
  }
}

export function messageOfPrompt(blocks: acp.ContentBlock[]): { text: string; images?: Image[] } {
  const images = blocks.filter((block) => block.type === 'image').map(imageOf);
  return { text: blocks.flatMap(textOf).join('\n'), images: images.length > 0 ? images : undefined };
}

export function serversOf(servers: acp.McpServer[]): Record<string, McpServerSettings> {
  const record = (pairs: { name: string; value: string }[]): Record<string, string> =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  return Object.fromEntries(
    servers.map((server) => [
      server.name,
      'url' in server
        ? { url: server.url, headers: record(server.headers) }
        : { command: server.command, args: server.args, env: record(server.env) },
    ]),
  );
}
