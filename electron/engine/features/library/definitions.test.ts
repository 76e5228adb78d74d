import { expect, test } from 'vitest';
import { agentOf } from './definitions.ts';
import { parseDocument } from './front-matter.ts';

const define = async (head: string) => agentOf(await parseDocument(`---\n${head}\n---\nBe exact.`), 'file', ['mine']);
const SHELL = ['shell', 'command_output', 'stop_command'];
const LOOSE = 'description: Use for: reviews\n';

test.each([
  ['tools: Read, Grep', ['read_file', 'search_code']],
  ['Tools: [glob, "LS", web_fetch]', ['list_files', 'directory_tree', 'web_fetch']],
  ['allowed-tools:\n  - Bash\n  - mcp__docs', [...SHELL, 'mcp__docs__*']],
  ['tools: Read Bash(git diff:*)', ['read_file', ...SHELL]],
  ['tools: Read Bash(git diff', ['read_file']],
  ['tools: Read Memory(notes)', ['read_file']],
  ['tools:', []],
  ['tools:Read', ['read_file']],
  [`${LOOSE}user: look\nassistant: I will\ntools:\n- Read\ncolor: red\nowner: Bash`, ['read_file']],
  [`${LOOSE}  tools: Read`, ['read_file']],
  ['description: "unclosed\ntools: Read', ['read_file']],
  ['tools: Read, Write\ndisallowedTools: Write', ['read_file']],
  ['tools:\n  read: true\n  bash: false', ['read_file']],
  ['tools:\n\t*: false\n\tgrep: true', ['search_code']],
  ['tools: { write: true }', ['read_file', 'list_files', 'search_code', 'directory_tree', 'write_file']],
  ['permission:\n  "*": deny\n  read: allow', ['read_file']],
])('%j grants exactly %j', async (head, tools) => {
  expect((await define(head)).value.tools).toEqual(tools);
});

test.each([
  [`${LOOSE}tools:\n  write: false\n  edit: false`, ['write_file', 'edit_file', 'apply_patch', 'land_changes']],
  ['permission:\n  bash:\n    "*": deny', SHELL],
  ['permissions:\n  - action: shell\n    resource: "*"\n    effect: deny', SHELL],
  ['disallowedTools: Bash(ls | sh)', SHELL],
])('%j withholds %j and leaves the rest', async (head, withheld) => {
  expect((await define(head)).value).toMatchObject({ tools: undefined, withheld });
});

test.each([
  [`${LOOSE}tools: Bash\ntools: Read`, 'twice'],
  ['tools:\n  write: false\n bash: false', 'not valid YAML'],
  ['permission:\n  edit: deny\n bash: deny', 'not valid YAML'],
  ['disable: true', 'disables'],
])('%j is skipped rather than guessed at', async (head, why) => {
  await expect(define(head)).rejects.toThrow(why);
});

test.each([
  ['tools: Read Bash(git diff:*)', { only: ['Bash(git diff:*)'], denied: [] }],
  ['tools: Bash, Bash(git diff:*)', { only: [], denied: [] }],
  ['permission:\n  bash:\n    "git diff": allow\n    "*": deny', { only: ['bash(git diff)'], denied: [] }],
  ['disallowedTools: Bash(rm:*)', { only: [], denied: ['Bash(rm:*)'] }],
])('%j becomes the rules %j', async (head, parts) => {
  expect((await define(head)).value).toMatchObject({ parts, withheld: [] });
});

test('a run-on description is kept whole', async () => {
  const { value } = await define(`name: My critic\n${LOOSE}user: look at this\nmodel: mine/big#high`);
  expect(value).toMatchObject({
    name: 'My-critic',
    description: 'Use for: reviews user: look at this',
    model: 'mine/big',
  });
});

test.each(['inherit', 'sonnet', 'Opus', 'unknown/model'])("the model %s falls back to the parent's", async (model) => {
  expect((await define(`model: ${model}`)).value.model).toBeUndefined();
});
