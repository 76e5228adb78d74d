/** What a session's summary says of its worktree, checks and goal. */
export interface LandingFacts {
  worktree?: { branch: string };
}

export type LandingCard = { kind: 'checks'; passed: boolean };
