// Holds an agent to the parts of tools that its file names, such as `Bash(git diff:*)` or `Agent(tester)`.

import { isAbsolute } from 'node:path';
import type { Rule } from '#shared/rules.ts';
import { coveringMatcher, globMatcher, matchesWildcard } from '../../base/globs.ts';
import { pathWithin, realPath } from '../../base/paths.ts';
import { bashParser } from '../../calls/permissions/bash-parser.ts';
import { matchedLength, namesTool, spelledOut } from '../../calls/permissions/rule-forms.ts';
import { parseShellLine } from '../../calls/permissions/shell-line.ts';
import { type Access, type Call, Denial } from '../../calls/tool.ts';
import type { Agent } from '../../sessions/run.ts';

export function deniedParts({ parts }: Agent): Rule[] {
  return (parts?.denied ?? []).map((tool) => ({ action: 'deny', tool }));
}

/** This only narrows. Whether what is left needs approval is for the person's mode and rules to say. */
export async function refuseOtherParts({ parts }: Agent, call: Call, access: Access[]): Promise<void> {
  const written = (parts?.only ?? []).filter((part) => namesTool(part.replace(/\(.*/s, ''), call.tool));
  if (written.length === 0) return;
  const rules = written.map((tool) => spelledOut({ action: 'allow', tool }));
  if (rules.some(({ command, path, host, agent }) => !(command ?? path ?? host ?? agent))) return;
  for (const one of access) {
    if (!(await isCovered(rules, call, one))) {
      throw new Denial(
        `Refused: you may use ${call.tool} only for ${written.join(', ')}. Do not try to get round this.`,
      );
    }
  }
}

async function isCovered(rules: Rule[], call: Call, access: Access): Promise<boolean> {
  switch (access.kind) {
    case 'command': {
      const { commands, doubts, redirects } = parseShellLine(await bashParser(), access.command);
      const lines = commands.map((words) => words.map(({ text }) => text));
      const plain = doubts.length === 0 && redirects.every(({ use }) => use === 'read');
      return plain && lines.every((words) => rules.some((rule) => matchedLength(rule, words) !== undefined));
    }
    case 'read':
    case 'write': {
      const { real } = call.locate(access.path);
      const inside = pathWithin(realPath(call.run.session.cwd), real);
      return rules.some(({ path = '' }) =>
        inside === undefined ? isAbsolute(path) && coveringMatcher(path)(real) : globMatcher(path)(inside),
      );
    }
    case 'fetch':
      return rules.some(({ host = '' }) => matchesWildcard(host, new URL(access.url).hostname));
    case 'agent':
      return rules.some(({ agent = '' }) => matchesWildcard(agent, access.name));
    case 'opaque':
      return false;
  }
}
