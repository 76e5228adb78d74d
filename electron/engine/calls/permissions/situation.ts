import type { Rule } from '#shared/rules.ts';
import type { Session } from '#shared/session.ts';
import { realPath } from '../../base/paths.ts';
import type { Core } from '../../core.ts';
import { outputFolder } from '../../workspace/command-files.ts';
import type { Call } from '../tool.ts';
import { judgeFile } from './judge-file.ts';
import type { Situation } from './rule-matching.ts';

function foldersAbove(core: Core, { parentId, project }: Session): string[] {
  const parent = parentId === undefined ? undefined : core.store.find(parentId);
  return parent ? [parent.cwd, ...foldersAbove(core, parent)] : [project];
}

export function situationOf({ core, run, tool }: Call): Situation {
  const { session } = run;
  return {
    mode: run.mode,
    rules: run.settings.permissions.rules,
    tool,
    agent: session.agent,
    root: realPath(session.cwd),
    project: realPath(session.project),
    otherCheckouts: foldersAbove(core, session)
      .filter((folder) => folder !== session.cwd)
      .map((folder) => realPath(folder)),
    output: outputFolder(realPath(core.host.folders.data), session.id),
    config: realPath(core.host.folders.config),
    home: realPath(core.host.folders.user),
  };
}

/** For the files that a call comes across: what reading each real path would take. */
export function readingRule(call: Call, granted?: string): (real: string) => Rule['action'] {
  const situation = situationOf(call);
  return (real) => judgeFile(situation, { use: 'read', real, granted }).action;
}
