import { existsSync } from 'node:fs';
import { dirname, resolve, sep } from 'node:path';
import type { Rule } from '#shared/rules.ts';
import { isWithin, pathWithin } from '../../base/paths.ts';
import { restriction, rulesFor, type Situation } from './rule-matching.ts';
import { literalGlob } from './rule-paths.ts';
import { ALLOW, ask, onlyPlanning, type Ruling } from './ruling.ts';
import { isControlling, isGitSettingsWithToken, isSecret } from './sensitive-paths.ts';

export interface FileUse {
  use: 'read' | 'write';
  real: string;
  /** The path before its links were followed. A restriction holds for both. */
  named?: string;
  /** A folder that has been allowed already, and so counts as inside. */
  granted?: string;
  /** The readings of the command that names it. */
  commands?: string[][];
}

/** A broad rule such as `src/**` is not meant to cover a secret that happens to lie there. */
function names({ path = '' }: Rule, sensitive: (path: string) => boolean): boolean {
  return sensitive(path.replace(/\*+$/, '').replace(/\\(.)/g, '$1'));
}

export function judgeFile(situation: Situation, { use, real, named = real, granted, commands }: FileUse): Ruling {
  const { root, project, mode, gitControls = [] } = situation;
  if (use === 'read' && isWithin(situation.output, real)) return ALLOW;
  const restricted = restriction(situation, { file: { paths: [...new Set([real, named])], use }, commands });
  if (use === 'write' && mode === 'plan' && restricted?.action !== 'deny')
    return onlyPlanning('No file can be changed');
  if (restricted) return restricted;

  const inside = pathWithin(root, real) ?? (use === 'read' ? pathWithin(project, real) : undefined);
  const shown = inside ?? real.split(sep).join('/');
  const allowing = rulesFor('allow', situation, { file: { paths: [real], use }, commands });
  const askFor = (reason: string, target = shown): Ruling =>
    ask(reason, {
      label: `${use === 'read' ? 'reading' : 'editing'} ${target}`,
      rule: { tool: use === 'read' ? 'read_file' : 'edit_file', path: (inside ? './' : '') + literalGlob(target) },
    });

  // The sandbox hides the person's own keys, but leaves the project's to the programs that need them.
  if (situation.confined && !(use === 'read' && inside && isSecret(shown) && existsSync(real))) return ALLOW;
  if (isSecret(shown) && !allowing.some((rule) => names(rule, isSecret))) return askFor(`${shown} may hold secrets.`);
  if (use === 'read' && isGitSettingsWithToken(real) && !allowing.some((rule) => names(rule, isControlling))) {
    return askFor(`${shown} holds a password or token.`);
  }
  const controls = (path: string): boolean =>
    isControlling(path) || gitControls.some((control) => isWithin(control, resolve(root, path)));
  if (use === 'write' && controls(shown) && !allowing.some((rule) => names(rule, controls))) {
    return askFor(`${shown} controls what git or Coppice runs and allows.`);
  }
  // A worktree can lie inside the folder of Coppice's settings, and that folder inside a project.
  if (
    use === 'write' &&
    isWithin(situation.config, real) &&
    !(inside !== undefined && isWithin(situation.config, root))
  ) {
    return ask(`${shown} is one of Coppice's own files.`);
  }
  if (inside === undefined && !(granted && isWithin(granted, real)) && !allowing.some(({ path }) => path)) {
    const reason = `${shown} is outside the project.`;
    // A rule for a folder covers all that is in it.
    return isWithin(real, situation.home) || dirname(real) === real ? ask(reason) : askFor(reason);
  }
  return use === 'write' && mode === 'ask' && allowing.length === 0
    ? askFor('Edits need approval in this mode.')
    : ALLOW;
}

/** What holds for a file tool in any mode, on top of `judgeFile`. */
export function judgeEdit(situation: Situation, file: FileUse): Ruling {
  const { root, otherCheckouts } = situation;
  if (!isWithin(root, file.real) && otherCheckouts.some((checkout) => isWithin(checkout, file.real))) {
    return {
      action: 'deny',
      reason: `${file.real} is in another checkout. You work in the worktree ${root}: use a path relative to that.`,
    };
  }
  // An edit quotes the file, in its diff or when it misses.
  const [unreadable] = rulesFor('deny', situation, { file: { paths: [file.real], use: 'read' } });
  return judgeFile(situation, unreadable ? { ...file, use: 'read' } : file);
}
