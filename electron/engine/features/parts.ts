import type { Core } from '../core.ts';
import type { Chores } from '../sessions/chores.ts';
import type { Checkouts } from '../workspace/checkouts.ts';
import type { CheckQueue } from './checks/check-queue.ts';
import type { History } from './undo/history.ts';
import type { Worktrees } from './worktrees/worktrees.ts';

/** The state that isolation, checks, review, undo, landing and goals share. */
export interface Parts {
  core: Core;
  store: Core['store'];
  checkouts: Checkouts;
  history: History;
  worktrees: Worktrees;
  checkQueue: CheckQueue;
  chores: Chores;
}
