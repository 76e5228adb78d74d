import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Call } from './model-server.ts';

export interface Job {
  home: string;
  url: string;
  prompt: string;
  /** How many children may work at once. */
  width: number;
}

/** An agent that can be run without a window, and what it calls its tools. */
export interface Contender {
  name: string;
  launch(job: Job): { argv: string[]; env: Record<string, string> };
  delegate(prompt: string): Call;
  read(path: string): Call;
}

export const coppice: Contender = {
  name: 'Coppice',
  launch: ({ home, url, prompt, width }) => {
    const folder = join(home, 'coppice');
    mkdirSync(folder, { recursive: true });
    writeFileSync(
      join(folder, 'config.jsonc'),
      JSON.stringify({ subagents: { concurrency: width, perTurn: width, perTree: width } }),
    );
    return {
      argv: [process.execPath, resolve('dist/cli.js'), 'run', '--model', 'm', '--auto', prompt],
      env: { COPPICE_HOME: folder, OPENAI_BASE_URL: url, OPENAI_API_KEY: 'none' },
    };
  },
  delegate: (prompt) => ['subagent', { agent: 'general', description: 'Read the files', prompt }],
  read: (path) => ['read_file', { path }],
};
