// Where the well-known agents differ from each other, or go beyond ACP. `npm run test:real` holds these facts against them.
import type * as acp from '@agentclientprotocol/sdk';
import { z } from 'zod';
import type { Rule } from '#shared/rules.ts';
import { type PermissionMode, permissionModeSchema } from '#shared/settings.ts';

/** The name of the MCP server through which an agent is lent our tools. */
export const LENDER = 'coppice';

interface ModeQuestion {
  mode: PermissionMode;
  /** Some rule denies or asks. */
  restricted: boolean;
  current: string;
}

export interface Dialect {
  /** Its mode in which it asks about all that ours has a say in. Without one, it is left as it is. */
  modeFor(question: ModeQuestion): string | undefined;
  /** A turn keeps the mode that it began in. */
  keepsModeForTurn?: boolean;
  /** Completes "No rule can stop …", for when it is in that mode. */
  unasked: string;
  /** A call's command, where that is not in its input. */
  commandOf?(call: acp.ToolCallUpdate): { command: string; cwd?: string } | undefined;
  /** The call leaves a command running, of which no more is told. */
  isBackground?(call: acp.ToolCallUpdate): boolean;
  /** Which of the lent tools a call is for. */
  lentTool?(call: acp.ToolCallUpdate): string | undefined;
  /** Why it may leave the lent tools alone, and what helps. */
  whyNoLending?: string;
  /** It can fork its history at any of its messages. */
  forks?: boolean;
  /** Its diffs hold excerpts, not whole files. */
  excerpts?: boolean;
  /** Its count of input tokens includes the cached ones. */
  inputHoldsCache?: boolean;
  /** Its `usage` leaves out its subagents and side requests, which its counts by model include. */
  countsByModel?: boolean;
  /** It does not say how it is paid for, but with one of these variables it is by the token. */
  keyVariables?: string[];
}

const codexMcpInput = z.object({ server: z.literal(LENDER), tool: z.string() });
const codexFailure = z.object({ codex: z.object({ threadStatus: z.object({ type: z.literal('systemError') }) }) });
/** From the strictest to the loosest. */
const OUR_MODES: readonly string[] = permissionModeSchema.options;

function after(prefix: string, text: string | null | undefined): string | undefined {
  return text?.startsWith(prefix) ? text.slice(prefix.length) : undefined;
}

export function textsOf({ content }: acp.ToolCallUpdate): string[] {
  return (content ?? []).flatMap((part) =>
    part.type === 'content' && part.content.type === 'text' ? part.content.text : [],
  );
}

const planOrAsk: Dialect['modeFor'] = ({ mode }) => (mode === 'plan' ? 'plan' : 'default');

const claude: Dialect = {
  modeFor: planOrAsk,
  unasked: 'its own hooks, or MCP tools that its own settings allow',
  lentTool: ({ name }) => after(`mcp__${LENDER}__`, name),
  forks: true,
  excerpts: true,
  countsByModel: true,
};

const codex: Dialect = {
  // It asks only to leave its sandbox, so that is read-only wherever we must hear of each change.
  modeFor: ({ mode, restricted }) =>
    (mode === 'sandbox' || mode === 'auto') && !restricted ? 'workspace-write' : 'read-only',
  keepsModeForTurn: true,
  unasked: 'its reading of files, commands that change nothing, or what its own settings allow',
  lentTool: ({ rawInput, _meta }) =>
    _meta?.is_mcp_tool_call ? codexMcpInput.safeParse(rawInput).data?.tool : undefined,
  forks: true,
  excerpts: true,
};

const gemini: Dialect = {
  modeFor: planOrAsk,
  unasked: 'its reading and searching of files, or what its own policies allow',
  commandOf: (call) =>
    call.title && call.toolCallId.startsWith('run_shell_command')
      ? { command: call.title, cwd: /^\[in (.*?)\](?: \(| \[|$)/.exec(textsOf(call)[0] ?? '')?.[1] }
      : undefined,
  isBackground: (call) => textsOf(call).some((text) => text.endsWith(' [background]')),
  lentTool: ({ toolCallId }) => after(`mcp_${LENDER}_`, toolCallId)?.split('__')[0],
  whyNoLending:
    'It uses MCP servers only in folders that it trusts. Run "gemini" in this folder once, and trust it there.',
  inputHoldsCache: true,
  keyVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
};

const coppice: Dialect = {
  // It is never left in `auto`, where its commands would bypass the person's rules, and never made looser than it was.
  modeFor: ({ mode, restricted, current }) => {
    if (current === 'sandbox' && (mode === 'sandbox' || mode === 'auto') && !restricted) return undefined;
    const needed = mode === 'plan' || mode === 'ask' ? mode : 'edits';
    return OUR_MODES.indexOf(current) > OUR_MODES.indexOf(needed) ? needed : undefined;
  },
  unasked: 'what its own mode and rules allow',
};

export const UNKNOWN_AGENT: Dialect = { modeFor: () => undefined, unasked: 'what it does without asking' };

const DIALECTS = new Map([
  ['@agentclientprotocol/claude-agent-acp', claude],
  ['@agentclientprotocol/codex-acp', codex],
  ['gemini-cli', gemini],
  ['coppice', coppice],
]);

export function dialectOf({ agentInfo }: acp.InitializeResponse): Dialect {
  return DIALECTS.get(agentInfo?.name ?? '') ?? UNKNOWN_AGENT;
}

/** Codex ends a turn that its provider failed like any other, and marks it only with this. */
export function marksFailure(update: acp.SessionUpdate): boolean {
  return update.sessionUpdate === 'session_info_update' && codexFailure.safeParse(update._meta).success;
}

/** What a session is opened with. Claude Code asks only about what its own rules leave open, unless it is given these. */
export function sessionMeta(dialect: Dialect, rules: readonly Rule[]): Record<string, unknown> | undefined {
  if (dialect !== claude) return undefined;
  const guardsReading = rules.some(({ action, command, host }) => action !== 'allow' && !command && !host);
  const ask = ['Bash', 'PowerShell', 'Edit', 'Write', 'NotebookEdit', 'WebFetch'];
  const settings = {
    permissions: { ask: guardsReading ? [...ask, 'Read', 'Grep', 'Glob'] : ask },
    sandbox: { autoAllowBashIfSandboxed: false },
  };
  const emitRawSDKMessages = [{ type: 'system', subtype: 'background_tasks_changed' }];
  return { claudeCode: { options: { settings }, emitRawSDKMessages } };
}
