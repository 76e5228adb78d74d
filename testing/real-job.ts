// The job that `npm run test:real` has real servers play, and whose recorded streams `npm test` replays.
import { fileURLToPath } from 'node:url';

export const RECORDINGS = fileURLToPath(new URL('./recorded', import.meta.url));

export const TASKS = ['North', 'Middle', 'South'].map((description) => ({
  agent: 'explorer',
  description,
  prompt: `SURVEY the ${description} wood, as "trees.txt" has it.`,
}));
export const OPENING = 'DELEGATING to three surveyors.';
export const TREES = 'SEVEN-BIRCHES';
export const REPORT = 'COUNTED: this part has seven birches, and they are all in good health.';
export const ANSWER = 'Each of the surveyors saw as many trees, which makes twenty-one — voilà, the whole wood.';
