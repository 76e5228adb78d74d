import { shell, waitAgents } from '#testing/repository.ts';
import { call, delegate, refuse, say } from '#testing/scripted-model.ts';
import { expect, test } from './fixture.ts';
import { rowsIn, runCommand } from './supervision.ts';

test('the timeline draws a background command, and the digest lists a failure that was retried', async ({ app }) => {
  const server = 'until test -f over; do sleep 0.05; done';
  const refusals = [refuse(503, 'The model is overloaded', { 'retry-after-ms': '200' })];
  app.model.script(({ who, step }) => {
    if (who === 'flaky') return refusals.shift() ?? say('Found it.');
    if (who === 'server')
      return [call(['shell', { command: server, background: true }]), shell('sleep 0.5; touch over')][step];
    return [call(delegate('server'), delegate('flaky')), waitAgents()][step];
  });
  const page = await app.launch();
  await app.send('Try the server');
  await expect(rowsIn(page, 'Done')).toHaveCount(3);

  await runCommand(page, 'Show Timeline');
  const lane = page.getByRole('toolbar', { name: 'Task server' });
  await expect(lane.getByRole('button', { name: `Background: ${server}` })).toBeVisible();
  await expect(page.getByRole('list', { name: 'Time by kind' })).toContainText('Background');
  await app.screenshot('timeline-background');

  await runCommand(page, 'Since you left');
  await expect(page.getByRole('list', { name: 'Retried after a failure' })).toHaveText(/Task flaky.*once.*overloaded/);
  await app.screenshot('digest-retried');
});
