import { z } from 'zod';
import { ruleSchema } from './rules.ts';

export const verbositySchema = z.enum(['low', 'medium', 'high']);
export type Verbosity = z.infer<typeof verbositySchema>;

/** From the strictest to the loosest. */
export const permissionModeSchema = z.enum(['plan', 'ask', 'edits', 'sandbox', 'auto']);
export type PermissionMode = z.infer<typeof permissionModeSchema>;

/** From the least thinking to the most. */
export const effortSchema = z.enum(['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']);
export type Effort = z.infer<typeof effortSchema>;

const text = z.string().trim().min(1);
const count = z.int().positive();
const seconds = z.number().positive().max(86_400);
const dollars = z.number().nonnegative();
const strings = z.record(z.string(), z.string());
const hostPattern = text.regex(
  /^((\*\.)?[\w-]+(\.[\w-]+)*\.?|\[[\da-fA-F:.]+\])(:\d{1,5})?$/,
  'must be a host such as example.com, *.example.com or example.com:8443, with no scheme or path',
);
const flag = z.boolean().default(false);

export const budgetSchema = z.object({
  tokens: count.optional().describe('Tokens, input and output together.'),
  usd: z.number().positive().optional().describe('US dollars. Every model in the tree needs a known price.'),
});
export type Budget = z.infer<typeof budgetSchema>;

const modelSchema = z.object({
  context: count.optional().describe('The context length, in tokens.'),
  price: z
    .object({
      input: dollars.describe('For prompt tokens.'),
      output: dollars.describe('For output tokens.'),
      cached: dollars.optional().describe('For prompt tokens read from the cache.'),
      cacheWrite: dollars.optional().describe('For prompt tokens written to the cache.'),
    })
    .optional()
    .describe('US dollars for a million tokens.'),
});

export const providerSchema = z.object({
  baseURL: z.url({ protocol: /^https?$/ }).describe('The address of the API, usually ending in /v1.'),
  api: z
    .enum(['chat', 'responses', 'anthropic'])
    .optional()
    .describe(
      "Chat Completions, Responses or Anthropic Messages. The default is responses for OpenAI's own endpoint, anthropic for Anthropic's, otherwise chat.",
    ),
  headers: strings.optional().describe(`Sent with every request. \${NAME} is filled in from the environment.`),
  apiKeyEnv: text.optional().describe('The environment variable that holds the key, for where no key is saved.'),
  reasoningEffort: effortSchema
    .optional()
    .describe(
      'How hard reasoning models think, in sessions that have no choice of their own. Without it, the provider decides.',
    ),
  models: z
    .record(z.string(), modelSchema)
    .optional()
    .describe('Context lengths and prices by model id, in place of the bundled catalogue.'),
});
export type ProviderSettings = z.infer<typeof providerSchema>;

const program = {
  command: text.describe('The program to start.'),
  args: z.array(z.string()).default([]).describe('Its arguments.'),
  env: strings.default({}).describe('Environment variables to add.'),
};

const timeout = seconds.optional().describe('Seconds that a call may go without an answer or progress.');

export const mcpServerSchema = z.union([
  z.object({
    ...program,
    cwd: text.optional().describe('Its working folder, from the project. Default: the project.'),
    timeout,
  }),
  z.object({
    url: text.describe('The address of a streamable HTTP server.'),
    headers: strings.default({}).describe('Sent with every request.'),
    timeout,
  }),
]);
export type McpServerSettings = z.infer<typeof mcpServerSchema>;

export const externalAgentSchema = z.object({
  ...program,
  cwd: text.optional().describe("The working folder on the agent's own machine, for one that runs elsewhere."),
  concurrency: count.optional().describe('How many of its sessions may work at once.'),
  group: text
    .optional()
    .describe(
      'For a Coppice on another machine: a name that it shares with others. Work for that name goes to whichever has room.',
    ),
});
export type ExternalAgentSettings = z.infer<typeof externalAgentSchema>;

/** Claude Code's shape. What Coppice does not run is kept, so that it can be named. */
export const hookGroupSchema = z.object({
  matcher: z.string().optional().describe('Tool names such as Edit|Write, or a regular expression. Default: all.'),
  hooks: z
    .array(
      z.looseObject({
        type: z.string().default('command').describe('Only command is run.'),
        command: text.optional().describe('A bash command line. It gets the event as JSON on stdin.'),
        args: z.array(z.string()).optional().describe('Makes command a program, with these arguments.'),
        timeout: z.number().positive().optional().describe('In seconds. Default: 60. At most 600 apply.'),
        if: text.optional().describe('Run only for calls that this rule matches, such as Bash(git push *).'),
        async: z.boolean().optional().describe('Do not wait for it. It then decides nothing.'),
        statusMessage: z.string().optional().describe('What the session shows while it runs.'),
      }),
    )
    .describe('What to run.'),
});

export const settingsSchema = z.object({
  model: text.optional().describe('The model for sessions that have no choice of their own: ID or PROVIDER/ID.'),
  fallbackModels: z
    .array(text)
    .default([])
    .describe('Models to try, in order, when a model is rate-limited for long or stays overloaded.'),
  providers: z.record(z.string(), providerSchema).default({}).describe('Model endpoints by name.'),
  subagents: z
    .object({
      concurrency: count.default(8).describe('How many subagents work at once. The rest queue.'),
      perTurn: count.default(5).describe('How many subagents one reply may start.'),
      perTree: count.default(100).describe('How many subagents a tree may start after each of your messages.'),
      depth: count.default(3).describe('How many levels of subagents a lead may have beneath it.'),
      toolCalls: count.default(200).describe('How many tool calls a subagent makes before it must report.'),
    })
    .prefault({})
    .describe('Caps on delegation.'),
  stream: z
    .object({
      idleSeconds: seconds.default(120).describe('Retry after this long without a byte.'),
      outputSeconds: seconds.default(600).describe('Retry after this long without model output.'),
    })
    .prefault({})
    .describe("When a model's reply counts as stalled."),
  session: z
    .object({ verbosity: verbositySchema.default('low').describe('How much of each step a transcript shows.') })
    .prefault({})
    .describe('For sessions that have no choice of their own.'),
  permissions: z
    .object({
      mode: permissionModeSchema
        .default('edits')
        .describe(
          'plan: nothing is changed. ask: edits and commands need approval. edits: edits in the project and read-only commands do not. sandbox: nor does any command, but it runs confined. auto: whatever no rule denies is approved.',
        ),
      rules: z.array(ruleSchema).default([]).describe("A project's rules are added to your own."),
    })
    .prefault({})
    .describe('What agents may do without asking.'),
  sandbox: z
    .object({
      hosts: z.array(hostPattern).default([]).describe('Outside hosts that commands may reach.'),
      ports: z.array(z.int().min(1).max(65_535)).default([]).describe('Your loopback ports that commands may reach.'),
      write: z.array(text).default([]).describe('Further folders that commands may write to.'),
    })
    .prefault({})
    .describe("What confined commands may do besides. A project's lists are added to your own."),
  budget: budgetSchema
    .extend({
      dailyUsd: z.number().positive().optional().describe('US dollars on one local day, for all trees together.'),
    })
    .prefault({})
    .describe('The most that one lead and all its subagents may spend.'),
  checks: z.array(text).default([]).describe('Commands that must exit 0 for work to count as checked.'),
  proveTests: z
    .boolean()
    .default(false)
    .describe('Also run new tests on the old code, to see whether they fail there.'),
  worktrees: z
    .object({
      dependencies: z
        .boolean()
        .default(true)
        .describe('Each new worktree gets a copy of the installed dependencies, such as node_modules or .venv.'),
      copy: z.array(text).default([]).describe('Ignored files to copy into each new worktree, such as .env.'),
      setup: text.optional().describe('A command to run in each new worktree, such as npm ci.'),
    })
    .prefault({})
    .describe('How a new worktree is prepared.'),
  devServer: text
    .optional()
    .describe(
      "Starts a worktree's dev server on $PORT. The default is the dev, serve or start script of package.json.",
    ),
  editor: text
    .optional()
    .describe('Opens files, such as `code` or `emacsclient -n +{line} {file}`. The default is the first one found.'),
  titles: z.boolean().default(true).describe('The model gives a short title to sessions that begin in the window.'),
  goal: z
    .object({
      rounds: count.default(20).describe('How many rounds a goal may take.'),
      judge: text.optional().describe('The chat or decision model that judges a goal without a check.'),
    })
    .prefault({})
    .describe('How goals are pursued.'),
  hooks: z
    .record(z.string(), z.array(hookGroupSchema))
    .default({})
    .describe(
      "Commands by event: SessionStart, UserPromptSubmit, PreToolUse, PostToolUse, Stop or SubagentStop. A project's are added to your own.",
    ),
  mcpServers: z.record(z.string(), mcpServerSchema).default({}).describe('MCP servers by name.'),
  externalAgents: z.record(z.string(), externalAgentSchema).default({}).describe('ACP agents by name.'),
  experimental: z
    .object({
      shell_timeout_background: flag.describe('A command that times out moves to the background and keeps running.'),
      mcp_events: flag.describe("Agents can watch an MCP server's events and resources."),
      artifacts: flag.describe('Agents can publish Markdown, SVG and HTML documents.'),
    })
    .prefault({})
    .describe('Features that may still change.'),
});
export type Settings = z.infer<typeof settingsSchema>;
