import { z } from 'zod';
import type { Usage } from '../usage.ts';
import { method } from './method.ts';

/** What one kind of agent spent on one model in one project, on one local day. */
export interface DailySpending {
  day: string;
  project: string;
  /** Empty where it is not known, as for an external agent that names none. */
  model: string;
  agent: string;
  usage: Usage;
}

export const spendingMethods = {
  /** From the day `from` on, deleted sessions and other processes included. */
  'spending.list': method(() => z.object({ from: z.iso.date() })).returns<DailySpending[]>(),
};
