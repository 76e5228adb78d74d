import { z } from 'zod';
import { ruleSchema } from './rules.ts';

export const verbositySchema = z.enum(['low', 'medium', 'high']);
export type Verbosity = z.infer<typeof verbositySchema>;

/** From the strictest to the loosest. */
export const permissionModeSchema = z.enum(['ask', 'edits', 'auto']);
export type PermissionMode = z.infer<typeof permissionModeSchema>;

export const budgetSchema = z.object({ tokens: z.int().positive().optional(), usd: z.number().positive().optional() });
export type Budget = z.infer<typeof budgetSchema>;

const strings = z.record(z.string(), z.string());
const effort = z.enum(['none', 'minimal', 'low', 'medium', 'high', 'xhigh']);
const dollars = z.number().nonnegative();

const modelSchema = z.object({
  context: z.int().positive().optional(),
  /** Dollars for a million tokens. */
  price: z.object({ input: dollars, output: dollars, cached: dollars.optional() }).optional(),
});

export const providerSchema = z.object({
  baseURL: z.url({ protocol: /^https?$/ }),
  api: z.enum(['chat', 'responses']).optional(),
  /** The environment variable that holds the key, for where no key is saved. */
  apiKeyEnv: z.string().min(1).optional(),
  reasoningEffort: effort.optional(),
  models: z.record(z.string(), modelSchema).optional(),
});
export type ProviderSettings = z.infer<typeof providerSchema>;

const program = { command: z.string().min(1), args: z.array(z.string()).default([]), env: strings.default({}) };

export const mcpServerSchema = z.union([
  z.object(program),
  z.object({ url: z.string().min(1), headers: strings.default({}) }),
]);
export type McpServerSettings = z.infer<typeof mcpServerSchema>;

export const externalAgentSchema = z.object({
  ...program,
  /** The working folder on the agent's own machine, for one that runs elsewhere. */
  cwd: z.string().min(1).optional(),
  concurrency: z.int().positive().optional(),
});
export type ExternalAgentSettings = z.infer<typeof externalAgentSchema>;

export const settingsSchema = z.object({
  model: z.string().min(1).optional(),
  providers: z.record(z.string(), providerSchema).default({}),
  subagents: z
    .object({
      concurrency: z.int().positive().default(8),
      perTurn: z.int().positive().default(5),
      perTree: z.int().positive().default(100),
      depth: z.int().positive().default(3),
      toolCalls: z.int().positive().default(200),
    })
    .prefault({}),
  stream: z
    .object({ idleSeconds: z.number().positive().default(120), outputSeconds: z.number().positive().default(600) })
    .prefault({}),
  session: z.object({ verbosity: verbositySchema.default('low') }).prefault({}),
  permissions: z
    .object({ mode: permissionModeSchema.default('edits'), rules: z.array(ruleSchema).default([]) })
    .prefault({}),
  budget: budgetSchema.prefault({}),
  checks: z.array(z.string().min(1)).default([]),
  worktrees: z
    .object({ copy: z.array(z.string().min(1)).default([]), setup: z.string().min(1).optional() })
    .prefault({}),
  goal: z.object({ rounds: z.int().positive().default(20), judge: z.string().min(1).optional() }).prefault({}),
  mcpServers: z.record(z.string(), mcpServerSchema).default({}),
  externalAgents: z.record(z.string(), externalAgentSchema).default({}),
  experimental: z
    .object({
      shell_timeout_background: z.boolean().default(false),
      mcp_events: z.boolean().default(false),
      artifacts: z.boolean().default(false),
    })
    .prefault({}),
});
export type Settings = z.infer<typeof settingsSchema>;
