import { type ParseArgsConfig, parseArgs } from 'node:util';
import { DEFAULT_PORT, sharingSchema } from '#shared/api/devices.ts';
import { Fault, messageOf } from '#shared/errors.ts';
import { type Effort, effortSchema, type PermissionMode, permissionModeSchema } from '#shared/settings.ts';
import type { AcpOptions } from '../acp/agent-app.ts';
import type { ServeOptions } from '../web/serve.ts';
import { readPrompt } from './prompt.ts';

export interface RunArgs {
  prompt: string;
  agent?: string;
  model?: string;
  effort?: Effort;
  cwd?: string;
  session?: string;
  check?: string;
  continue?: boolean;
  json?: boolean;
  demo?: boolean;
  mode?: PermissionMode;
  trust?: boolean;
  goal?: boolean;
}

const [text, flag] = [{ type: 'string' }, { type: 'boolean' }] as const;

function wrong(message: string): Fault {
  return new Fault(`${message} See "coppice --help".`, 'usage');
}

function parse<Config extends ParseArgsConfig>(config: Config): ReturnType<typeof parseArgs<Config>> {
  try {
    return parseArgs(config);
  } catch (error) {
    const hint = 'A prompt that starts with "-" goes after "--"';
    throw wrong(
      `${messageOf(error)
        .replace(/To specify a positional.*/s, hint)
        .replace(/\.$/, '')}.`,
    );
  }
}

function modeIn({ mode, auto }: { mode?: string; auto?: boolean }): PermissionMode | undefined {
  const given = permissionModeSchema.optional().safeParse(mode);
  if (!given.success) throw wrong(`--mode must be one of: ${permissionModeSchema.options.join(', ')}.`);
  if (auto && given.data && given.data !== 'auto') throw wrong(`Give --auto or --mode ${given.data}, not both.`);
  return auto ? 'auto' : given.data;
}

export async function parseRunArgs(args: string[]): Promise<RunArgs> {
  const { values, positionals } = parse({
    args,
    allowPositionals: true,
    options: {
      agent: text,
      model: text,
      effort: text,
      cwd: text,
      session: text,
      check: text,
      continue: flag,
      json: flag,
      demo: flag,
      mode: text,
      auto: flag,
      trust: flag,
      goal: flag,
    },
  });
  const resumes = values.continue || values.session !== undefined;
  const empty = Object.entries(values).find(([, value]) => typeof value === 'string' && !value.trim());
  if (empty) throw wrong(`--${empty[0]} needs a value.`);
  if (values.continue && values.session) throw wrong('Give --continue or --session, not both.');
  if (values.agent && resumes) throw wrong('A session keeps its agent, so --agent is only for a new one.');
  if (values.check && !values.goal) throw wrong('--check goes with --goal.');
  if (values.demo && (resumes || values.goal || values.agent || values.model || values.effort)) {
    throw wrong(
      '--demo plays a fixed script, so it cannot be used with --continue, --session, --goal, --agent, --model or --effort.',
    );
  }
  const effort = effortSchema.optional().safeParse(values.effort);
  if (!effort.success) throw wrong(`--effort must be one of: ${effortSchema.options.join(', ')}.`);
  const mode = modeIn(values);
  const prompt = await readPrompt(positionals);
  if (!prompt.trim() && !values.demo && (!resumes || values.goal)) {
    throw wrong('Say what to do: coppice run "PROMPT", or "-" to read it from stdin.');
  }
  return { ...values, prompt, effort: effort.data, mode };
}

export function parseAcpArgs(args: string[]): AcpOptions {
  const { values } = parse({ args, options: { model: text, mode: text, auto: flag } });
  return { model: values.model, mode: modeIn(values) };
}

export function parseServeArgs(args: string[]): ServeOptions {
  const options = { port: text, host: text, url: text, cert: text, key: text, pair: flag };
  const { values, positionals } = parse({ args, allowPositionals: true, options });
  const { host, url, cert, key, pair } = values;
  const empty = Object.entries(values).find(([, value]) => value === '');
  if (empty) throw wrong(`--${empty[0]} needs a value.`);
  if (positionals.length > 1) throw wrong('Name at most one folder.');
  if (!cert !== !key) throw wrong('--cert and --key go together.');
  const where = sharingSchema.safeParse({ port: Number(values.port ?? DEFAULT_PORT), url });
  if (!where.success) throw wrong(where.error.issues.map(({ message }) => message).join(' '));
  return { ...where.data, host, pair, folder: positionals[0], tls: cert && key ? { cert, key } : undefined };
}
