import { join } from 'node:path';
import { absolutePath, realPath } from '../../base/paths.ts';
import type { Access } from '../tool.ts';
import { judgeEdit, judgeFile } from './judge-file.ts';
import { restriction, rulesFor, type Situation } from './rule-matching.ts';
import { ALLOW, ask, type Ruling, strictest } from './ruling.ts';

function judgeFetch(situation: Situation, url: string): Ruling {
  if (!URL.canParse(url)) return restriction(situation, {}) ?? ask('It is not a web address.');
  const host = new URL(url).host.replace(/\.(?=$|:)/, '');
  const restricted = restriction(situation, { host });
  if (restricted) return restricted;
  if (rulesFor('allow', situation, { host }).length > 0) return ALLOW;
  return ask(`No rule allows ${host}.`, host.includes('*') ? undefined : { label: host, rule: { host } });
}

function askOutside(reason: string): Ruling {
  return ask(
    `Outside the sandbox, this command can read your keys, change any of your files and reach any host. The agent's reason: “${reason.slice(0, 500)}”`,
  );
}

/** No access stands for a call that touches nothing, to which only rules that name its tool or agent apply. */
export async function judge(situation: Situation, access: Access | undefined): Promise<Ruling> {
  const { tool, root, home } = situation;
  switch (access?.kind) {
    case undefined:
      return restriction(situation, {}) ?? ALLOW;
    case 'agent':
      return restriction(situation, { starts: access.name }) ?? ALLOW;
    case 'read':
    case 'write': {
      const named = absolutePath(access.path, root, home);
      const file = { use: access.kind, real: realPath(named), named: join(named) };
      return access.kind === 'read' ? judgeFile(situation, file) : judgeEdit(situation, file);
    }
    case 'command': {
      const { judgeCommand } = await import('./judge-command.ts');
      if (access.outside !== undefined) {
        const unconfined = await judge(situation, { ...access, outside: undefined });
        return unconfined.action === 'deny' ? unconfined : askOutside(access.outside);
      }
      if (access.confined && situation.mode === 'sandbox' && !situation.confined)
        return judge({ ...situation, confined: true }, access);
      if (!access.cwd) return judgeCommand(situation, access.command);
      const real = realPath(absolutePath(access.cwd, root, home));
      const entering = judgeEdit(situation, { use: 'read', real });
      return strictest([entering, await judgeCommand(situation, access.command, [real])]);
    }
    case 'fetch':
      return judgeFetch(situation, access.url);
    case 'opaque': {
      const unknown = ask(
        'Coppice cannot see what this tool does.',
        access.once ? undefined : { label: tool, rule: { tool } },
      );
      const allowed = rulesFor('allow', situation, {}).length > 0 ? ALLOW : unknown;
      const planning = situation.mode === 'plan' && ask('The mode is plan, and this tool may change something.');
      return restriction(situation, {}) ?? (planning || allowed);
    }
  }
}
