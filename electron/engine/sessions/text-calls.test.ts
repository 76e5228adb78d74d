import { expect, test } from 'vitest';
import { startRig } from '#testing/rig.ts';
import { call, chunk, frames, say } from '#testing/scripted-model.ts';
import { holdsCall } from './text-calls.ts';

const TOOLS = ['read_file', 'shell', 'apply_patch'].map((name) => ({ name }));
const JSON_CALL = '{"name": "read_file", "arguments": {"path": "a.txt"}}';
const TAGGED = `<tool_call>\n${JSON_CALL}\n</tool_call>`;
const fenced = (text: string, language = '') => `\`\`\`${language}\n${text}\n\`\`\``;

test.each([
  TAGGED,
  `${TAGGED}\nThe file says hello.`,
  `I will look. <tool_call>${JSON_CALL}</tool_call>`,
  `First the file.<tool_call>\n${JSON_CALL}\n</tool_call>`,
  `Let me check the format of the file.\n\n${TAGGED}`,
  '<tool_call>\r\n<function=bash>\r\n<parameter=command>ls</parameter>\r\n</function>\r\n</tool_call>',
  '<function=read_file>\n<parameter=path>\na.txt\n</parameter>\n</function>\n</tool_call>',
  '<tool_call>read_file\n<arg_key>path</arg_key>\n<arg_value>a.txt</arg_value>\n</tool_call>',
  '<function_calls>\n<invoke name="read_file">\n<parameter name="path">a.txt</parameter>\n</invoke>',
  '<minimax:tool_call>\n<invoke name="read_file">',
  '<|tool_call>call:read_file{path:<|"|>a.txt<|"|>}<tool_call|>',
  '<|tool_calls_section_begin|><|tool_call_begin|>functions.read_file:0<|tool_call_argument_begin|>{}',
  '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>read_file',
  '<｜DSML｜function_calls>\n<｜DSML｜invoke name="read_file">',
  '<|channel|>commentary to=functions.read_file <|constrain|>json<|message|>{"path":"a.txt"}',
  '<|channel|>analysis<|message|>Look.<|end|><|start|>assistant<|channel|>commentary to=functions.shell <|message|>{}',
  'assistantcommentary to=functions.read_file json{"path":"a.txt"}',
  `[TOOL_CALLS][${JSON_CALL}]`,
  '[TOOL_CALLS]read_file[ARGS]{"path": "a.txt"}',
  `[TOOL_REQUEST]\n${JSON_CALL}\n[END_TOOL_REQUEST]`,
  '<|python_tag|>{"name": "read_file", "parameters": {"path": "a.txt"}}',
  JSON_CALL,
  `Reading it now. ${JSON_CALL}`,
  JSON.stringify({ tool_calls: [{ type: 'function', function: JSON.parse(JSON_CALL) }] }, null, 2),
  '{"tool": "read_file", "path": "a.txt"}',
  fenced(JSON_CALL, 'json'),
  `I'll read the file first:\n\n${fenced(JSON_CALL, 'json')}`,
  fenced('print(default_api.read_file(path="a.txt"))', 'tool_code'),
  '[read_file(path="a.txt")]',
  'functions.read_file({"path": "a.txt"})',
  '<read_file>\n<path>a.txt</path>\n</read_file>',
  'Thought: I must look.\nAction: read_file\nAction Input: {"path": "a.txt"}',
  '*** Begin Patch\n*** Add File: a.txt\n+hi\n*** End Patch',
  `Let me look at the login form:\n${TAGGED}`,
  `I would like to see what it looks like:\n${TAGGED}`,
  `I will check the format of the file:\n${TAGGED}`,
  `Let me read the file <tool_call>${JSON_CALL}</tool_call>`,
  `我来读取文件：<tool_call>${JSON_CALL}</tool_call>`,
  `We need to call the tool.\n${fenced(JSON_CALL, 'json')}`,
  `Here is the tool call:\n${fenced(JSON_CALL, 'json')}`,
  `I'll read it.\n${fenced(JSON_CALL, 'json')}\nThen I will fix it.`,
  JSON_CALL.replaceAll('"', "'"),
  '{"type": "tool_use", "name": "shell", "id": "toolu_1", "input": {"command": "ls"}}',
  '{"name": "shell", "command": "ls"}',
  '{"shell": {"command": "ls"}}',
  '<tool name="shell">{"command": "ls"}</tool>',
  '<|function_call|>{"name": "shell"}',
  '<shell>ls -la</shell>',
  'Tool: shell\nArguments: {"command": "ls"}',
])('%j is a call', (text) => expect(holdsCall(text, TOOLS)).toBe(true));

test.each([
  'Done.',
  'The parser looks for `<tool_call>` and `[TOOL_CALLS]`.',
  '<tool_call> tags are what Qwen puts around a call.',
  '[TOOL_CALLS] is the mark that Mistral uses.',
  `Qwen writes <tool_call>${JSON_CALL}</tool_call> and then waits.`,
  `It failed on this: \`<tool_call>${JSON_CALL}</tool_call>\``,
  `A call looks like this:\n\n${TAGGED}`,
  `The fixture holds:\n\n${fenced(TAGGED)}`,
  `I will give an example:\n${fenced(JSON_CALL, 'json')}`,
  `${fenced(TAGGED, 'xml')}\n\nThat is the form that Hermes uses.`,
  `The log says:\n\n> <tool_call>${JSON_CALL}</tool_call>`,
  `The log says:\n\n    <tool_call>${JSON_CALL}</tool_call>\n\nSo the server is at fault.`,
  `The manual has:\n\`\`\`\`md\n${fenced(TAGGED)}\n\`\`\`\``,
  fenced('{"name": "get_weather", "arguments": {"city": "Oslo"}}', 'json'),
  '{"name": "shell", "version": "1.0.0"}',
  'read_file(path="a.txt") fails because the file is missing.',
  '<tools> is an element of the manifest.',
  `Let me show you the format:\n${TAGGED}`,
  `Qwen writes <tool_call>${JSON_CALL}</tool_call>`,
  `I'll quote it.\n${fenced(TAGGED)}\nThat is what the server sent.`,
  '{"shell": {"theme": "dark"}}',
])('%j is an answer', (text) => expect(holdsCall(text, TOOLS)).toBe(false));

test.each(['{\n', 'a ', ' ', '`', '<|a|>', '```\n'])('a long reply of %j is judged quickly', (piece) => {
  expect(holdsCall(`x${piece.repeat(200_000 / piece.length)}x`, TOOLS)).toBe(false);
});

test.each([
  ['its answer', { content: TAGGED }],
  ['its thinking', { reasoning_content: `I must look.\n${TAGGED}` }],
])('a model that writes a call in %s is asked again, and the call is no part of the answer', async (_where, delta) => {
  const rig = await startRig();
  const leak = frames(chunk(delta, 'stop'), '[DONE]');
  rig.model.script([leak, call(['list_files', {}]), leak, leak, say('Found.')]);
  const id = await rig.run();
  expect(rig.session(id).status.kind).toBe('done');
  expect(rig.events(id, 'call')).toHaveLength(1);
  expect(rig.model.requests.at(-1)?.heard).toMatch(/did not run/);
  expect(rig.events(id, 'reply').at(-1)?.reply.text).toBe('Found.');
});

test('a model that keeps writing calls as text fails, and can be given another try', async () => {
  const rig = await startRig();
  rig.model.script(() => say(TAGGED));
  const sessionId = await rig.run();
  expect(rig.session(sessionId).status).toEqual({ kind: 'failed', cause: expect.stringMatching(/as text 3 times/) });
  expect(rig.model.requests).toHaveLength(3);
  rig.model.script(() => undefined);
  await rig.call('sessions.retry', { sessionId });
  await rig.idle(sessionId);
  expect(rig.session(sessionId).status.kind).toBe('done');
});
