import type { Answer, Approval } from '#shared/requests.ts';
import type { Rule } from '#shared/rules.ts';
import type { Session } from '#shared/session.ts';
import type { Secrets } from '../../base/secrets.ts';
import { quoteWord } from '../../base/shell-words.ts';
import type { Access } from '../tool.ts';
import type { Ruling } from './ruling.ts';

function describe(access: Access): [verb: string, subject: string] {
  switch (access.kind) {
    case 'read':
      return ['read', access.path];
    case 'write':
      return ['edit', access.path];
    case 'command':
      return [
        access.outside === undefined ? 'run' : 'run outside the sandbox',
        access.cwd ? `cd ${quoteWord(access.cwd)} && ${access.command}` : access.command,
      ];
    case 'fetch':
      return ['fetch', access.url];
    case 'agent':
      return ['start', access.name];
    case 'opaque':
      return ['use', access.subject];
  }
}

/** One request for the whole call, showing all that it would do. */
export function approvalFor(
  secrets: Secrets,
  tool: string,
  accesses: Access[],
  { reason, always }: Extract<Ruling, { action: 'ask' }>,
): Approval {
  const described = accesses.map(describe);
  const diffs = accesses.flatMap((access) =>
    access.kind === 'write' && access.diff ? [{ ...access.diff, patch: secrets.redact(access.diff.patch) }] : [],
  );
  return {
    kind: 'approval',
    tool,
    verb: [...new Set(described.map(([verb]) => verb))].join(' and ') || 'use',
    subject: secrets.redact([...new Set(described.map(([, subject]) => subject))].join('\n')) || tool,
    reason: secrets.redact(reason),
    diffs: diffs.length > 0 ? diffs : undefined,
    always: always && { label: always.map(({ label }) => label).join(', '), rules: always.map(({ rule }) => rule) },
  };
}

/** What "Always allow" stores: the rules on offer, or the person's own version of them. */
export function rulesToKeep(offered: Rule[], answer: Extract<Answer, { kind: 'allow' }>, { treeId }: Session): Rule[] {
  const rules = answer.rules ?? offered;
  return rules.map((rule) => ({ ...rule, action: 'allow', ...(answer.thisTree && { tree: treeId }) }));
}
