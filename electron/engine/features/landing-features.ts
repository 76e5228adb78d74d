import type { Core } from '../core.ts';
import { Chores } from '../sessions/chores.ts';
import { Checkouts } from '../workspace/checkouts.ts';
import { CheckQueue } from './checks/check-queue.ts';
import { checksFeature } from './checks/feature.ts';
import type { Feature } from './feature.ts';
import { goalsFeature } from './goals/feature.ts';
import { landFeature } from './landing/feature.ts';
import type { Parts } from './parts.ts';
import { reviewFeature } from './review/feature.ts';
import { historyFeature } from './undo/feature.ts';
import { History } from './undo/history.ts';
import { isolationFeature } from './worktrees/feature.ts';
import { forecastFeature } from './worktrees/forecast.ts';
import { Worktrees } from './worktrees/worktrees.ts';

/** In order: a worktree is made before changes are tracked, and these are checked before the goal is judged. */
export function landingFeatures(core: Core): Feature[] {
  const checkouts = new Checkouts(core);
  const parts: Parts = {
    core,
    checkouts,
    history: new History(core),
    worktrees: new Worktrees(core, checkouts),
    checkQueue: new CheckQueue(core),
    chores: new Chores(),
  };
  return [
    landFeature(parts),
    isolationFeature(parts),
    historyFeature(parts),
    forecastFeature(parts),
    checksFeature(parts),
    goalsFeature(parts),
    reviewFeature(parts),
  ];
}
