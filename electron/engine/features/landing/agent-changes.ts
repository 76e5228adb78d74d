import { join, relative, resolve, sep } from 'node:path';
import { z } from 'zod';
import { type ChangedFile, listOf } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { isWithin } from '../../base/paths.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';
import { childOf } from '../../sessions/family.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { describeChanges } from '../../workspace/git/diff.ts';
import type { Change } from '../../workspace/git/trees.ts';
import { sessionChanges } from '../review/session-changes.ts';
import type { LandingDeps } from './journal.ts';
import { AGENT_CHANGES_DESCRIPTION } from './prompts.ts';

const MAX_PATCH_CHARS = 24_000;

/** What the child has yet to land, or else all that it has landed. */
async function workOf(deps: LandingDeps, parent: Session, target: Checkout, child: Session): Promise<Change[]> {
  const waiting = await sessionChanges(deps, child, await deps.checkouts.of(child));
  if (waiting.length > 0) return waiting;
  const parts = deps.history.steps(parent, target).flatMap((step) => step.parts ?? []);
  return parts.flatMap(({ sessionId, changes }) => (sessionId === child.id ? changes : []));
}

/** Every file is named. Patches are given for as long as they fit, and that of a lone file always. */
function diffText(files: readonly ChangedFile[]): string {
  let room = files.length > 1 ? MAX_PATCH_CHARS : Number.POSITIVE_INFINITY;
  const sections = files.map(({ path, change, added, removed, patch, opaque }) => {
    const head = `${path} (${change}, ${opaque ?? `+${added} -${removed}`})`;
    if (patch.length > room) return `${head}\nLeft out for its size. Ask for this path alone.`;
    room -= patch.length;
    return `${head}\n${patch}`.trimEnd();
  });
  return sections.join('\n\n');
}

export function agentChanges(deps: LandingDeps): Tool {
  return defineTool({
    name: 'agent_changes',
    description: AGENT_CHANGES_DESCRIPTION,
    kind: 'read',
    input: z.object({ sessionID: z.string(), path: z.string().nullish().describe('Only this file or folder.') }),
    aliases: { sessionID: ['id', 'task_id', 'agent_id'] },
    label: () => 'Reading a subagent’s changes',
    async run({ sessionID, path }, call) {
      const { session } = call.run;
      const child = childOf(deps.store, session, sessionID);
      const target = await deps.checkouts.of(session);
      const scope = path ? join(target.folder, relative(child.cwd, resolve(child.cwd, path))) : target.root;
      // The parent's rules for its own files hold for their other versions too.
      const ruleFor = call.readingRule(target.root);
      const wanted = (await workOf(deps, session, target, child))
        .map((change) => ({ ...change, real: join(target.root, change.path) }))
        .filter(({ real }) => isWithin(scope, real))
        .map((change) => ({ ...change, path: relative(target.folder, change.real).replaceAll(sep, '/') }));
      const hidden = wanted.filter(({ real }) => ruleFor(real) !== 'allow');
      const shown = await describeChanges(
        target,
        wanted.filter((change) => !hidden.includes(change)),
      );
      const note = hidden.length > 0 && `Kept from you by a rule: ${listOf(hidden.map((change) => change.path))}.`;
      const nothing = `${child.id} has changed nothing${path ? ` in ${path}` : ''}.`;
      return { outcome: 'ok', output: [diffText(shown), note].filter(Boolean).join('\n\n') || nothing };
    },
  });
}
