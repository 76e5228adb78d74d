import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';
import { Checkouts } from './checkouts.ts';
import { CheckQueue } from './checks/check-queue.ts';
import { checksFeature } from './checks/feature.ts';
import { Chores } from './chores.ts';
import { goalsFeature } from './goals/feature.ts';
import { historyFeature } from './history/feature.ts';
import { History } from './history/history.ts';
import { landFeature } from './land/feature.ts';
import type { Parts } from './parts.ts';
import { reviewFeature } from './review/feature.ts';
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
