import type { Page } from '@playwright/test';
import { barrier, call, chunk, delegate, frames, gate, say, usage } from '#testing/scripted-model.ts';
import { expect, test } from './fixture.ts';
import { row, rowsIn, runCommand } from './supervision.ts';

const names = (prefix: string, count: number) => Array.from({ length: count }, (_, at) => `${prefix}${at + 1}`);
const shell = (command: string): [string, object] => ['shell', { command }];
const cards = (page: Page) => page.getByRole('main').getByRole('article');

test('five children work at once while the lead answers; one is steered, all are told, and Stop ends them', async ({
  app,
}) => {
  const children = names('c', 5);
  const allArrived = barrier(5);
  const [steered, told, never] = [gate(), gate(), gate()];
  const look = call(['list_files', {}]);
  app.model.script(async ({ who, step, heard }) => {
    if (who === 'lead') {
      if (step === 0) return call(...children.map((name) => delegate(name)));
      return say(heard.includes('How is it going?') ? 'All five are at work.' : 'Started.');
    }
    if (step === 0) await Promise.all([allArrived(), who === 'c2' ? steered.opened : told.opened]);
    else if (who === 'c2' && step === 1) await told.opened;
    else await never.opened;
    return look;
  });
  const page = await app.launch();
  await app.send('Split the work');
  await expect(rowsIn(page, 'Working').filter({ hasText: 'Task c' })).toHaveCount(5);
  await expect(page.getByRole('button', { name: '5 of 8 slots' })).toBeVisible();
  await app.send('How is it going?');
  await expect(page.getByRole('main').getByText('All five are at work.')).toBeVisible();
  await expect(rowsIn(page, 'Working').filter({ hasText: 'Task c' })).toHaveCount(5);

  await test.step('a message to one running child reaches its next request and its parent', async () => {
    await row(page, 'Task c2').click();
    await expect(page.getByRole('heading', { level: 1 })).toHaveText('Task c2');
    await app.send('Use tabs, please');
    await expect(page.getByRole('main').getByText('Use tabs, please')).toBeVisible();
    steered.open();
    await expect.poll(() => app.model.of('c2')[1]?.heard).toContain('Use tabs, please');
    await row(page, 'Split the work').click();
    await app.send('Any news?');
    await expect.poll(() => app.model.of('lead').at(-1)?.heard).toContain('Use tabs, please');
  });

  await test.step('a message to all reaches every child, and Wrap up only one, once a pause is lifted', async () => {
    await runCommand(page, 'Message all running children');
    await page.keyboard.type('Keep it small');
    await page.keyboard.press('Enter');
    await expect(page.getByText('Sent to 5 agents.')).toBeVisible();
    await row(page, 'Task c3').click({ button: 'right' });
    await page.getByRole('menuitem', { name: 'Wrap up now' }).click();
    await row(page, 'Task c3').click();
    await expect(page.getByRole('main').getByText('Wrapping up: it starts nothing new')).toBeVisible();
    await app.screenshot('wrapping-up');
    await row(page, 'Split the work').click();
    await runCommand(page, 'Pause the whole tree');
    await expect(page.getByRole('main').getByText('You paused this tree.')).toBeVisible();
    await expect(row(page, 'Split the work')).toContainText(/paused/i);
    told.open();
    await expect(rowsIn(page, 'Paused').filter({ hasText: 'Task c' })).toHaveCount(5);
    expect(app.model.of('c1')).toHaveLength(1);
    await row(page, 'Task c1').click();
    await page.getByRole('region', { name: 'Transcript' }).getByRole('button', { name: 'Resume' }).click();
    await row(page, 'Split the work').click();
    for (const name of children) await expect.poll(() => app.model.of(name).at(-1)?.heard).toContain('Keep it small');
    expect(app.model.of('c3').at(-1)?.heard).toContain('wrap up now');
    expect(app.model.of('c1').at(-1)?.heard).not.toMatch(/Use tabs|wrap up now/);
  });

  await runCommand(page, 'Close project');
  await expect(page.getByText('Stop them before you close it.')).toBeVisible();

  await test.step('Stop ends one child, the lead alone, or the whole tree', async () => {
    await row(page, 'Task c5').click({ button: 'right' });
    await app.screenshot('context-menu');
    await page.getByRole('menuitem', { name: /^Stop/ }).click();
    await expect(rowsIn(page, 'Stopped')).toHaveText([/Task c5/]);
    await row(page, 'Task c5').click({ button: 'right' });
    await page.getByRole('menuitem', { name: 'Retry', exact: true }).click();
    await expect(rowsIn(page, 'Working').filter({ hasText: 'Task c' })).toHaveCount(5);
    await runCommand(page, 'Stop only this agent');
    await expect(rowsIn(page, 'Stopped')).toHaveText([/Split the work/]);
    await page.getByRole('main').getByRole('button', { name: 'Stop', exact: true }).first().click();
    await expect(rowsIn(page, 'Stopped')).toHaveCount(6);
    await expect(page.getByRole('textbox', { name: 'Message', exact: true })).toBeFocused();
    await expect(page.getByRole('button', { name: '0 of 8 slots' })).toBeVisible();
  });
});

test('approvals from any depth wait side by side, and identical ones take one key, also after a reload', async ({
  app,
}) => {
  app.model.script(({ who, step }) => {
    if (who === 'lead' && step === 0) return call(delegate('left'), delegate('right'));
    if (who === 'left' && step === 0) return call(shell('echo left > left.txt'));
    if (who === 'right' && step === 0) return call(shell('echo right > right.txt'));
    if (who === 'top' && step === 0) return call(delegate('middle'));
    if (who === 'middle' && step === 0) return call(...names('g', 5).map((name) => delegate(name)));
    if (who.startsWith('g') && step === 0) return call(shell('echo ran >> count.txt'));
    if (who === 'thrice' && step === 0)
      return call(shell('mkdir -p made'), shell('touch next'), shell('mkdir -p made'));
    if (who === 'thrice' && step === 1) return call(delegate('plans', 'planner'), ['wait_agents', {}]);
    return who === 'plans' ? say('First measure, then cut.') : undefined;
  });
  const page = await app.launch({ settings: { permissions: { mode: 'edits' } } });
  await app.send('Ask twice');
  await page.getByRole('button', { name: 'Needs you 2' }).click();
  await cards(page)
    .filter({ hasText: 'left.txt' })
    .getByRole('button', { name: 'Allow', exact: true })
    .dblclick({ delay: 100 });
  await expect(cards(page)).toHaveText([/Ask twice › Task right/]);
  await cards(page).getByRole('button', { name: /^Deny/ }).click();
  await page.keyboard.type('Not that file');
  await app.reload();
  await page.getByRole('textbox', { name: 'Reason' }).press('Enter');
  await expect.poll(() => app.model.of('right')[1]?.results[0]).toContain('Not that file');
  await expect.poll(() => app.has('left.txt')).toBe(true);
  expect(app.has('right.txt')).toBe(false);

  await page.keyboard.press('ControlOrMeta+N');
  await app.send('@top Go deep');
  await expect(rowsIn(page, 'Needs you')).toHaveCount(5);
  await app.reload();
  await expect(page.getByRole('button', { name: 'Needs you 1' })).toBeVisible();
  await page.keyboard.press('ControlOrMeta+J');
  await expect(cards(page)).toBeFocused();
  await expect(cards(page).getByRole('button', { name: /Go deep › Task middle › Task g\d/ })).toHaveCount(5);
  await page.keyboard.press('a');
  await expect(page.getByText('Nothing needs you')).toBeVisible();
  await expect.poll(() => app.has('count.txt') && app.read('count.txt')).toBe('ran\n'.repeat(5));

  const transcript = page.getByRole('region', { name: 'Transcript' });
  await test.step('Always allow is not asked again, and its double click does not answer the next request', async () => {
    await page.keyboard.press('ControlOrMeta+N');
    await app.send('@thrice Make things');
    await transcript.getByRole('button', { name: /^Always allow/ }).click();
    await expect(transcript.getByRole('group', { name: 'Wants to run' })).toContainText('touch next');
    await transcript.getByRole('button', { name: 'Allow', exact: true }).hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await transcript.getByRole('button', { name: 'Deny…' }).click();
    await transcript.getByRole('textbox', { name: 'Reason' }).press('Enter');
    await expect(row(page, 'Task plans')).toBeVisible();
    expect([app.has('made'), app.has('next')]).toEqual([true, false]);
  });

  await test.step('a plan that the lead kept to itself can be told to go ahead', async () => {
    await expect(transcript.getByRole('group', { name: 'Plan', exact: true })).toContainText('First measure');
    await transcript.getByRole('button', { name: 'Go ahead' }).click();
    await expect.poll(() => app.model.of('thrice').at(-1)?.heard).toContain('Go ahead with the planner’s plan.');
    await expect(transcript.getByRole('button', { name: 'Go ahead' })).toBeHidden();
  });
});

test('twenty parallel children never pass a token budget, and the total shown is the server’s', async ({ app }) => {
  const budget = 150_000;
  let counted = 0;
  app.model.script(({ who, step, body }) => {
    const input = Math.ceil(JSON.stringify([body.messages, body.tools]).length / 5);
    const output = Math.min(4000, Number(body.max_completion_tokens ?? body.max_tokens ?? Infinity));
    counted += input + output;
    const calls = who === 'lead' ? names('c', 20).map((name) => delegate(name, 'explorer')) : [['list_files', {}]];
    const tool_calls = calls.map(([name, args], index) => ({
      index,
      id: `${who}_${index}`,
      function: { name, arguments: JSON.stringify(args) },
    }));
    const [delta, finish] = step === 0 ? [{ tool_calls }, 'tool_calls'] : [{ content: 'Done.' }, 'stop'];
    return frames(chunk(delta), chunk({}, finish), usage(input, output), '[DONE]');
  });
  const page = await app.launch({
    settings: { budget: { tokens: budget }, subagents: { concurrency: 20, perTurn: 20 } },
  });
  await app.send('Spend');
  await page.getByRole('button', { name: 'Overview' }).click();
  const total = page.getByRole('term').filter({ hasText: 'Tokens' }).locator('+ dd');
  await expect(page.getByRole('button', { name: 'Raise budget…' })).toBeVisible();
  await expect(page.getByRole('table', { name: 'Agents' }).getByRole('rowheader')).toHaveCount(21);
  await expect(total).toHaveText(counted.toLocaleString('en-US'));
  expect(counted).toBeLessThanOrEqual(budget);
  await expect(page.getByRole('term').filter({ hasText: 'Cost' }).locator('+ dd')).toHaveText('unknown');
  await expect(page.getByRole('button', { name: /tokens, cost unknown/ })).toBeVisible();
  await app.screenshot('budget-pause');

  await page.getByRole('button', { name: 'Raise budget…' }).click();
  await page.getByRole('textbox', { name: 'Tokens' }).fill('5M');
  await page.getByRole('textbox', { name: 'Dollars' }).fill('5');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('the price of "scripted" is unknown');
  await app.screenshot('budget-dialog');
  await page.getByRole('textbox', { name: 'Dollars' }).clear();
  await page.keyboard.press('Enter');
  await expect(page.getByRole('list', { name: 'Subagents by state' })).toHaveText('20 done');
  await expect(total).toHaveText(counted.toLocaleString('en-US'));
  expect(counted).toBeGreaterThan(budget);
});

test('the timeline’s spans overlap where the server saw overlap, and a wider pool starts the queue', async ({
  app,
}) => {
  const children = names('c', 4);
  const gates = Object.fromEntries(children.map((name) => [name, gate()]));
  const served: Record<string, { from: number; to: number }> = {};
  let order = 0;
  app.model.script(async ({ who, step }) => {
    if (who === 'lead') return step === 0 ? call(...children.map((name) => delegate(name))) : undefined;
    const from = order++;
    await gates[who].opened;
    served[who] = { from, to: order++ };
    return say(`Answer of ${who}.`);
  });
  const page = await app.launch({ settings: { subagents: { concurrency: 2 } } });
  await app.send('Take turns');
  await expect(rowsIn(page, 'Queued')).toHaveCount(2);
  await page.getByRole('button', { name: 'Timeline' }).click();
  const span = (name: string, kind = 'Model') =>
    page.getByRole('toolbar', { name: `Task ${name}` }).getByRole('button', { name: new RegExp(`^${kind}:`) });

  await page.getByRole('button', { name: '2 of 2 slots' }).click();
  await page.getByRole('textbox', { name: 'Subagents that work at once' }).fill('3');
  await page.keyboard.press('Enter');
  await expect(span('c3')).toHaveAccessibleName(/· \d+[sm]/);
  await row(page, 'Task c4').hover();
  const underPointer = await row(page, 'Task c4').boundingBox();
  gates.c1.open();
  await expect(span('c4')).toHaveAccessibleName(/· \d+[sm]/);
  await expect(row(page, 'Task c4')).toContainText('Thinking');
  expect(await row(page, 'Task c4').boundingBox(), 'rows hold still under the pointer').toEqual(underPointer);
  await app.screenshot('held-rows');
  for (const name of children) gates[name].open();
  await expect(rowsIn(page, 'Done')).toHaveCount(5);

  const pairs = children.flatMap((a) => children.filter((b) => a < b).map((b) => [a, b]));
  const overlaps = (spans: typeof served, slack: number) =>
    pairs
      .filter(([a, b]) => Math.min(spans[a].to, spans[b].to) - Math.max(spans[a].from, spans[b].from) > slack)
      .join(' ');
  expect(overlaps(served, 0)).toBe('c1,c2 c1,c3 c2,c3 c2,c4 c3,c4');
  await expect
    .poll(async () => {
      const drawn: typeof served = {};
      for (const name of children) {
        const { x, width } = (await span(name).boundingBox()) ?? { x: 0, width: 0 };
        drawn[name] = { from: x, to: x + width };
      }
      return overlaps(drawn, 0.5);
    })
    .toBe(overlaps(served, 0));
  await expect(span('c4', 'Queued')).toBeVisible();
  await app.screenshot('timeline');
  await span('c3').click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Task c3');
  await expect(page.getByRole('main').getByText('Answer of c3.')).toBeInViewport();
});
