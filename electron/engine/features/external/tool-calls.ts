// Reads what an external agent says of its tool calls.
import { isAbsolute, relative } from 'node:path';
import type * as acp from '@agentclientprotocol/sdk';
import { z } from 'zod';
import type { CallKind, CallResult, FileDiff } from '#shared/calls.ts';
import type { Access } from '../../calls/tool.ts';
import { diffOf } from '../../workspace/file-diff.ts';

const MAX_OUTPUT_CHARS = 50_000;
const KINDS: Partial<Record<acp.ToolKind, CallKind>> = {
  read: 'read',
  search: 'search',
  edit: 'edit',
  delete: 'edit',
  move: 'edit',
  execute: 'command',
};
/** A command line, or a shell that is given one. */
const commandInput = z.object({
  command: z.union([
    z.string(),
    z
      .tuple([z.string().regex(/^(\/usr)?(\/bin\/)?(ba|z)?sh$/), z.enum(['-c', '-lc']), z.string()])
      .transform(([, , line]) => line),
  ]),
  cwd: z.string().nullish(),
  workdir: z.string().nullish(),
});
const fetchInput = z.object({ url: z.url() });

export function kindOf({ kind }: acp.ToolCallUpdate): CallKind {
  return (kind && KINDS[kind]) || 'other';
}

export function labelOf({ title, kind }: acp.ToolCallUpdate): string {
  return (title || kind || 'Using a tool').slice(0, 500);
}

function diffsOf({ content }: acp.ToolCallUpdate, cwd: string): FileDiff[] {
  const shown = (path: string): string =>
    isAbsolute(path) && !relative(cwd, path).startsWith('..') ? relative(cwd, path) : path;
  return (content ?? [])
    .filter((part) => part.type === 'diff')
    .map(({ path, oldText, newText }) => diffOf(shown(path), oldText ?? undefined, newText));
}

export function resultOf(call: acp.ToolCallUpdate, cwd: string): CallResult {
  const texts = (call.content ?? []).flatMap((part) =>
    part.type === 'content' && part.content.type === 'text' ? part.content.text : [],
  );
  const raw = typeof call.rawOutput === 'string' ? call.rawOutput : JSON.stringify(call.rawOutput);
  const diffs = diffsOf(call, cwd);
  return {
    outcome: call.status === 'completed' ? 'ok' : 'error',
    output: (texts.join('\n') || raw || '(no output)').slice(0, MAX_OUTPUT_CHARS),
    detail: diffs.length > 0 ? { kind: 'diffs', diffs } : undefined,
  };
}

/** What the call says that it would touch. Without `cwd` it runs on another machine, where our paths mean nothing. */
export function accessOf(call: acp.ToolCallUpdate, cwd: string | undefined): Access[] {
  const given = call.kind === 'execute' ? commandInput.safeParse(call.rawInput).data : undefined;
  if (given?.command) {
    const folder = given.cwd || given.workdir;
    return [{ kind: 'command', command: given.command, cwd: cwd && folder && folder !== cwd ? folder : undefined }];
  }
  const url = call.kind === 'fetch' && fetchInput.safeParse(call.rawInput).data?.url;
  if (url) return [{ kind: 'fetch', url }];
  const opaque: Access[] = [{ kind: 'opaque', subject: labelOf(call) }];
  if (!cwd) return opaque;
  const paths = (call.locations ?? []).map(({ path }) => path);
  const diffs = diffsOf(call, cwd);
  if (call.kind === 'edit' && paths.length + diffs.length > 0) {
    const undiffed = paths.filter((path) => !diffs.some((diff) => diff.path === relative(cwd, path)));
    return [
      ...diffs.map((diff) => ({ kind: 'write', path: diff.path, diff }) as const),
      ...undiffed.map((path) => ({ kind: 'write', path }) as const),
    ];
  }
  return call.kind === 'read' && paths.length > 0 ? paths.map((path) => ({ kind: 'read', path })) : opaque;
}
