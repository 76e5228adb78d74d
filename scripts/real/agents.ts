// Claude Code, Codex and Gemini CLI: installing them from npm, pointing them at the scripted APIs, and their tools.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentName } from '#testing/agent-job.ts';
import { put } from '#testing/scratch.ts';
import { cacheFolder } from '../../electron/engine/base/folders.ts';
import { run } from '../command.ts';
import { requireLoopbackOnly } from '../peers.ts';
import type { Reply, Step, ToolUse } from './scripted-apis.ts';
import { DUMMY_KEY } from './servers.ts';

/** Claude Code needs a newer Node than Coppice does. */
const NODE_PACKAGE = `node-linux-${process.arch}`;
const PACKAGES = [
  '@agentclientprotocol/claude-agent-acp@0.101.0',
  '@agentclientprotocol/codex-acp@2.13.0',
  '@google/gemini-cli@0.72.0',
  `${NODE_PACKAGE}@24.24.0`,
];
const PREFIX = join(cacheFolder(process.env), 'real-agents');

export function installAgents(): void {
  const stamp = join(PREFIX, 'installed.txt');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === PACKAGES.join()) return;
  console.log(`Installing Claude Code, Codex and Gemini CLI from npm into ${PREFIX}`);
  put(join(PREFIX, 'package.json'), '{}');
  run(['npm', 'install', '--prefix', PREFIX, '--ignore-scripts', '--no-audit', '--no-fund', ...PACKAGES]);
  put(stamp, PACKAGES.join());
}

export interface Launch {
  command: string;
  args: string[];
  env: Record<string, string>;
}

export interface RealAgent {
  /** Writes its settings into the home folder `user`, with retries off, and gives its entry for ours. */
  setUp(user: string, origin: string): Launch;
  /** The steps in which its model replaces a line of a file. */
  edit(path: string, from: string, to: string): Step[];
  shell(command: string): Reply;
  /** The steps in which it plans one step and ticks it off. */
  plan(step: string): Step[];
  /** A call of a tool that Coppice lends it. */
  borrow(tool: string, input: object): ToolUse;
  /** The steps in which it starts a subagent of its own, and waits for it. */
  delegate(prompt: string): Step[];
}

function launch(program: string, args: string[], env: Record<string, string>): Launch {
  requireLoopbackOnly();
  const modules = join(PREFIX, 'node_modules');
  return { command: join(modules, NODE_PACKAGE, 'bin/node'), args: [join(modules, '.bin', program), ...args], env };
}

const using = (name: string, input: object | string, namespace?: string): Reply => ({
  uses: [{ name, input, namespace }],
});

const claude: RealAgent = {
  setUp: (user, origin) =>
    launch('claude-agent-acp', [], {
      ANTHROPIC_API_KEY: DUMMY_KEY,
      ANTHROPIC_BASE_URL: origin,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_ENABLE_TODO_TOOLS: '1',
      CLAUDE_CODE_MAX_RETRIES: '0',
      CLAUDE_CODE_TMPDIR: user,
    }),
  edit: (path, from, to) => [
    using('Read', { file_path: path }),
    using('Edit', { file_path: path, old_string: from, new_string: to }),
  ],
  shell: (command) => using('Bash', { command }),
  plan: (subject) => [
    using('TaskCreate', { subject, description: subject }),
    using('TaskUpdate', { taskId: '1', status: 'completed' }),
  ],
  borrow: (tool, input) => ({ name: `mcp__coppice__${tool}`, input }),
  delegate: (prompt) => [using('Agent', { description: 'Errand', prompt, run_in_background: false })],
};

const codex: RealAgent = {
  setUp(user, origin): Launch {
    // Which tools it has depends on the model.
    const settings = `model = "gpt-5.5"
model_provider = "scripted"
tools.update_plan.enabled = true
[model_providers.scripted]
name = "Scripted"
base_url = "${origin}/v1"
env_key = "SCRIPTED_KEY"
request_max_retries = 0
stream_max_retries = 0
`;
    put(join(user, '.codex/config.toml'), settings);
    return launch('codex-acp', [], { SCRIPTED_KEY: DUMMY_KEY });
  },
  edit: (path, from, to) => [
    using('apply_patch', `*** Begin Patch\n*** Update File: ${path}\n@@\n-${from}\n+${to}\n*** End Patch\n`),
  ],
  // It asks only about a command that is to leave its sandbox.
  shell: (cmd) => using('exec_command', { cmd, sandbox_permissions: 'require_escalated', justification: 'It writes.' }),
  plan: (step) => ['pending', 'completed'].map((status) => using('update_plan', { plan: [{ step, status }] })),
  borrow: (name, input) => ({ name, namespace: 'mcp__coppice', input }),
  delegate: (message) => [
    using('spawn_agent', { message }, 'multi_agent_v1'),
    (request) => using('wait_agent', { targets: request.match(/(?<=agent_id\W+)\w[\w-]{35}/) }, 'multi_agent_v1'),
  ],
};

const gemini: RealAgent = {
  setUp(user, origin): Launch {
    const settings = {
      general: { enableAutoUpdate: false, maxAttempts: 1 },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: 'gemini-api-key' } },
    };
    put(join(user, '.gemini/settings.json'), JSON.stringify(settings));
    return launch('gemini', ['--acp', '--model', 'gemini-2.5-pro'], {
      GEMINI_API_KEY: DUMMY_KEY,
      GOOGLE_GEMINI_BASE_URL: origin,
    });
  },
  edit: (path, from, to) => [
    using('replace', { file_path: path, instruction: 'Replace the line.', old_string: from, new_string: to }),
  ],
  shell: (command) => using('run_shell_command', { command }),
  borrow: (tool, input) => ({ name: `mcp_coppice_${tool}`, input }),
  // It tells its client nothing of plans or subagents.
  plan: () => [],
  delegate: () => [],
};

export const AGENTS: Record<AgentName, RealAgent> = { claude, codex, gemini };
