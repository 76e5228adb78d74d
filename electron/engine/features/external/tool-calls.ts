// Reads what an external agent says of its tool calls.
import { resolve } from 'node:path';
import type * as acp from '@agentclientprotocol/sdk';
import { z } from 'zod';
import type { CallKind, CallResult } from '#shared/calls.ts';
import { truncate } from '../../base/truncate.ts';
import type { Access } from '../../calls/tool.ts';
import { type Dialect, textsOf } from './dialects.ts';
import { type DiffSource, diffsOf } from './diffs.ts';

export const MAX_OUTPUT_CHARS = 50_000;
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
const terminalSchema = z.object({
  terminal_output_delta: z.object({ data: z.string() }).optional(),
  terminal_exit: z.object({ exit_code: z.int().nullish() }).optional(),
});

/** Who makes a call, and where. */
export type CallSource = DiffSource & Pick<Dialect, 'commandOf'>;

export function kindOf({ kind }: acp.ToolCallUpdate): CallKind {
  return (kind && KINDS[kind]) || 'other';
}

export function labelOf({ title, kind }: acp.ToolCallUpdate): string {
  return (title || kind || 'Using a tool').slice(0, 500);
}

/** Codex sends a command's output only in pieces beside the call, and its exit code likewise. */
export function terminalOf({ _meta }: acp.ToolCallUpdate): { output: string; exitCode?: number } {
  const { terminal_output_delta: piece, terminal_exit: exit } = terminalSchema.safeParse(_meta).data ?? {};
  return { output: piece?.data ?? '', exitCode: exit?.exit_code ?? undefined };
}

export function resultOf(call: acp.ToolCallUpdate, source: CallSource, printed: string): CallResult {
  const { rawOutput, status } = call;
  const given = printed || (typeof rawOutput === 'string' && rawOutput) || textsOf(call).join('\n');
  const diffs = status === 'completed' ? diffsOf(call, source, true) : [];
  const { exitCode } = terminalOf(call);
  return {
    outcome: status === 'completed' ? 'ok' : 'error',
    output: truncate(given || JSON.stringify(rawOutput) || '(no output)', MAX_OUTPUT_CHARS),
    detail:
      diffs.length > 0 ? { kind: 'diffs', diffs } : exitCode === undefined ? undefined : { kind: 'command', exitCode },
  };
}

/** What the call says that it would touch. On another machine, our paths mean nothing. */
export function accessOf(call: acp.ToolCallUpdate, source: CallSource): Access[] {
  const { cwd, remote, commandOf } = source;
  const given = call.kind === 'execute' ? commandInput.safeParse(call.rawInput ?? commandOf?.(call)).data : undefined;
  if (given?.command) {
    const folder = given.cwd || given.workdir;
    return [{ kind: 'command', command: given.command, cwd: !remote && folder && folder !== cwd ? folder : undefined }];
  }
  const url = call.kind === 'fetch' && fetchInput.safeParse(call.rawInput).data?.url;
  if (url) return [{ kind: 'fetch', url }];
  // To allow one unreadable command for good would be to allow them all.
  const opaque: Access[] = [{ kind: 'opaque', subject: labelOf(call), ...(call.kind === 'execute' && { once: true }) }];
  if (remote) return opaque;
  const paths = (call.locations ?? []).map(({ path }) => path);
  const diffs = diffsOf(call, source, false);
  if (kindOf(call) === 'edit' && paths.length + diffs.length > 0) {
    const undiffed = paths.filter((path) => !diffs.some((diff) => resolve(cwd, diff.path) === resolve(cwd, path)));
    return [
      ...diffs.map((diff) => ({ kind: 'write', path: diff.path, diff }) as const),
      ...undiffed.map((path) => ({ kind: 'write', path }) as const),
    ];
  }
  const reads = call.kind === 'read' || call.kind === 'search';
  return reads && paths.length > 0 ? paths.map((path) => ({ kind: 'read', path })) : opaque;
}
