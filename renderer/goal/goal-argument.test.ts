import { expect, test } from 'vitest';
import { parseGoal } from './goal-argument.ts';

test.each([
  ['Add a --checksum flag', { text: 'Add a --checksum flag' }],
  ['Tidy up --check prettier --check .', { text: 'Tidy up', check: 'prettier --check .' }],
  ['Fix it --check="npm test"', { text: 'Fix it', check: 'npm test' }],
  ['Fix it --check "a b" && "c"', { text: 'Fix it', check: '"a b" && "c"' }],
  ['--check make', { text: 'Make `make` pass.', check: 'make' }],
  ['Fix it --check', { text: 'Fix it', check: '' }],
])('/goal %s', (argument, goal) => {
  expect(parseGoal(argument)).toEqual(goal);
});
