import type { ServerResponse } from 'node:http';
import { chunk, frame, gate, usage } from '#testing/scripted-model.ts';
import { expect, test } from './fixture.ts';

/** A reply that the test streams piece by piece. */
function openStream() {
  const { opened, open } = gate();
  let response: ServerResponse;
  return {
    answer(to: ServerResponse) {
      response = to.writeHead(200, { 'content-type': 'text/event-stream' });
      open();
    },
    write: (delta: object) => opened.then(() => response.write(frame(chunk(delta)))),
    end: (reason = 'stop') => response.end([chunk({}, reason), usage(), '[DONE]'].map(frame).join('')),
  };
}

test('a stream is followed only at the bottom, and any of 500 prompts is a key chord away', async ({ app }) => {
  const stream = openStream();
  app.model.script([stream.answer]);
  const page = await app.launch();
  const transcript = page.getByRole('region', { name: 'Transcript' });
  await app.send('Prompt 1 of many');
  const paragraphs = (from: number) => Array.from({ length: 60 }, (_, at) => `Paragraph ${from + at}.\n\n`).join('');
  const paragraph = (number: number) => transcript.getByText(`Paragraph ${number}.`);

  await test.step('the view follows, stays put once scrolled up, and follows again on request', async () => {
    await stream.write({ content: paragraphs(1) });
    await expect(paragraph(60)).toBeInViewport();
    await transcript.hover();
    await page.mouse.wheel(0, -10_000);
    await expect(paragraph(1)).toBeInViewport();
    await stream.write({ content: paragraphs(61) });
    await expect(paragraph(120)).toBeAttached();
    await expect(paragraph(1)).toBeInViewport();
    await page.getByRole('button', { name: 'Latest' }).click();
    await expect(paragraph(120)).toBeInViewport();
  });

  await test.step('a token changes nothing but the block that it joins', async () => {
    await stream.write({ content: 'The last\nline' });
    await transcript.getByText('The last line').waitFor();
    const changed = await transcript.evaluateHandle((element) => {
      const texts: (string | null)[] = [];
      const observer = new MutationObserver((all) => texts.push(...all.map(({ target }) => target.textContent)));
      for (const row of element.querySelectorAll('article'))
        observer.observe(row, { subtree: true, childList: true, characterData: true });
      return texts;
    });
    await stream.write({ content: ' grows' });
    await expect.poll(() => changed.jsonValue()).toEqual(['The last\nline grows']);
  });

  await test.step('a call that is still arriving has no title', async () => {
    await stream.write({ tool_calls: [{ index: 0, id: 'a', function: { name: 'list_files', arguments: '{}' } }] });
    await expect(transcript.getByRole('button', { name: 'Receiving 1 call…' })).toBeInViewport();
  });

  const sessionId = (await app.call('sessions.list', {}))[0]?.id ?? '';
  const reopen = () => page.getByRole('treeitem', { name: /Prompt 1 of many/ }).click();
  await app.menu('session.new');
  await page.evaluate(async (sessionId) => {
    for (let number = 2; number <= 500; number++)
      await window.coppice.call('sessions.send', { sessionId, text: `Prompt ${number} of many` });
  }, sessionId);
  stream.end('tool_calls');
  await page.getByRole('treeitem', { name: /^Done/ }).waitFor();
  await reopen();
  await expect(transcript.getByText('Done.')).toBeInViewport();
  const prompt = (number: number) => transcript.getByText(`Prompt ${number} of many`);
  const marked = transcript.locator('[aria-current]');

  await test.step('the real chord lists every prompt, newest first, and jumps to the first', async () => {
    await app.realKey('ctrl+alt+g');
    const picker = page.getByRole('dialog', { name: 'Jump to message' });
    await expect(picker.getByRole('option').first()).toContainText('Prompt 500 of many');
    await app.screenshot('transcript-jump');
    await page.keyboard.press('ArrowUp');
    await page.keyboard.press('Enter');
    await expect(marked).toContainText('Prompt 1 of many');
    await expect(prompt(1)).toBeInViewport();
    await expect(prompt(500)).toHaveCount(0);
  });

  await test.step('find goes to a match deep in a long answer', async () => {
    await app.menu('transcript.find');
    await page.getByRole('textbox', { name: 'Find in transcript' }).fill('Paragraph 90.');
    await expect(paragraph(90)).toBeInViewport();
    await page.keyboard.press('Escape');
  });

  await test.step('the place is kept while another view is shown, and earlier pages load on the way up', async () => {
    await app.menu('transcript.jump');
    await page.getByRole('dialog', { name: 'Jump to message' }).getByRole('combobox').fill('400');
    await page.keyboard.press('Enter');
    await expect(marked).toContainText('Prompt 400 of many');
    await expect(prompt(400)).toBeInViewport();
    await app.screenshot('transcript-jumped');
    await app.menu('session.new');
    await expect(transcript).toHaveCount(0);
    await reopen();
    await expect(prompt(400)).toBeInViewport();
    await expect(async () => {
      await transcript.evaluate((element) => element.scrollTo(0, 0));
      await expect(prompt(1)).toBeInViewport({ timeout: 200 });
    }).toPass();
  });
});
