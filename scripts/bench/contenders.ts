import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { PEERS } from '../peers.ts';
import type { Call } from './model-server.ts';

export interface Job {
  home: string;
  url: string;
  prompt: string;
  /** How many children may work at once. */
  width: number;
  settings?: object;
}

/** An agent that can be run without a window, and what it calls its tools. */
export interface Contender {
  name: string;
  launch(job: Job): { argv: string[]; env: Record<string, string> };
  delegate(prompt: string): Call;
  read(path: string): Call;
}

const brief = (prompt: string): object => ({ description: 'Read the files', prompt });

export const coppice: Contender = {
  name: 'Coppice',
  launch: ({ home, url, prompt, width, settings }) => {
    const folder = join(home, 'coppice');
    mkdirSync(folder, { recursive: true });
    writeFileSync(
      join(folder, 'config.jsonc'),
      JSON.stringify({
        subagents: { concurrency: width, perTurn: width, perTree: width },
        permissions: { mode: 'auto' },
        ...settings,
      }),
    );
    return {
      argv: [process.execPath, resolve('dist/cli.js'), 'run', '--model', 'm', prompt],
      env: { COPPICE_HOME: folder, OPENAI_BASE_URL: url, OPENAI_API_KEY: 'none' },
    };
  },
  delegate: (prompt) => ['subagent', { agent: 'general', ...brief(prompt) }],
  read: (path) => ['read_file', { path }],
};

const opencode: Contender = {
  name: 'OpenCode 2.2.5',
  launch: ({ prompt, ...place }) => {
    const { argv, env } = PEERS.opencode2.setUp(place);
    return { argv: [...argv, 'run', '--standalone', '--auto', '--title', 'Benchmark', prompt], env };
  },
  delegate: (prompt) => ['subagent', { agent: 'general', ...brief(prompt) }],
  read: (path) => ['read', { path }],
};

const qwen: Contender = {
  name: 'Qwen Code 0.24.4',
  launch: ({ prompt, width, ...place }) => {
    const { argv, env } = PEERS.qwen.setUp(place);
    const widths = { QWEN_CODE_MAX_TOOL_CONCURRENCY: `${width}`, QWEN_CODE_MAX_BACKGROUND_AGENTS: `${width}` };
    return { argv: [...argv, '-p', prompt], env: { ...env, ...widths } };
  },
  delegate: (prompt) => ['agent', { subagent_type: 'general-purpose', run_in_background: false, ...brief(prompt) }],
  read: (path) => ['read_file', { file_path: path }],
};

/** Measured beside Coppice when `PEERS` names the folder that they are installed in. */
export const peers: Contender[] = process.env.PEERS ? [opencode, qwen] : [];
