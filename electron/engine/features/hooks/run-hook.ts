import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { Fault } from '#shared/errors.ts';
import type { Hook } from '#shared/hooks.ts';
import type { Session } from '#shared/session.ts';
import { newId } from '../../base/ids.ts';
import { isDirectory } from '../../base/paths.ts';
import { quoteWord } from '../../base/shell-words.ts';
import { truncate } from '../../base/truncate.ts';
import { parseJson } from '../../providers/wire/loose.ts';
import { outputFolder } from '../../workspace/command-files.ts';
import { type CommandDeps, runCommand } from '../../workspace/run-command.ts';

const MAX_TEXT_CHARS = 10_000;

/** What one run of a hook came to. */
export interface Verdict {
  /** Why it objects. */
  block?: string;
  /** Why the session must stop altogether. */
  halt?: string;
  permission?: 'allow' | 'ask';
  /** For the model. */
  context?: string;
  /** For the person. */
  message?: string;
  updatedInput?: Record<string, unknown>;
  /** It broke, and so decides nothing. Follows the hook's name. */
  failure?: string;
}

const text = z
  .string()
  .transform((said) => truncate(said.trim(), MAX_TEXT_CHARS))
  .nullish();

const answerSchema = z.object({
  continue: z.boolean().nullish(),
  stopReason: text,
  systemMessage: text,
  decision: z.enum(['approve', 'allow', 'block']).nullish(),
  reason: text,
  hookSpecificOutput: z
    .object({
      permissionDecision: z.enum(['allow', 'ask', 'deny']).nullish(),
      permissionDecisionReason: text,
      additionalContext: text,
      updatedInput: z.record(z.string(), z.unknown()).nullish(),
    })
    .nullish(),
});

/** A command's two streams are kept as one, so stderr waits in an unlinked file and follows `mark`. */
function scriptOf({ command }: Hook, project: string, input: string, mark: string): string {
  return `export CLAUDE_PROJECT_DIR=${quoteWord(project)}
errors=$(mktemp) && exec 8>"$errors" 9<"$errors" && rm "$errors" || exit 1
(eval ${quoteWord(command)}) <${quoteWord(input)} 2>&8 8>&- 9<&-
status=$?
echo; echo ${mark}; tail -c ${MAX_TEXT_CHARS} <&9; exit $status`;
}

/** Runs as any command of the session does: without keys, in its sandbox if it has one, and ended with all it started. */
export async function runHook(
  deps: CommandDeps,
  hook: Hook,
  session: Session,
  event: object,
  signal: AbortSignal,
): Promise<Verdict> {
  const mark = newId('hook');
  const folder = outputFolder(deps.host.folders.data, session.id);
  const input = join(folder, `${mark}.json`);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFile(input, `${JSON.stringify(deps.secrets.redactAll(event))}\n`, { mode: 0o600 });
  try {
    const { exitCode, output, timedOut } = await runCommand(deps, {
      session,
      command: scriptOf(hook, session.project, input, mark),
      // A session's worktree is gone once it has landed.
      cwd: isDirectory(session.cwd) ? session.cwd : session.project,
      signal,
      timeoutMs: hook.seconds * 1000,
    });
    signal.throwIfAborted();
    if (timedOut) return { failure: `timed out after ${hook.seconds} s, and was stopped.` };
    const [stdout = '', stderr = ''] = output.split(mark).map((stream) => stream.trim());
    return verdictOf(hook, exitCode, stdout, stderr);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return { failure: `could not be run. ${error.message}` };
  } finally {
    await rm(input, { force: true });
  }
}

function verdictOf({ event }: Hook, exitCode: number | undefined, stdout: string, stderr: string): Verdict {
  const json = stdout.startsWith('{') ? parseJson(stdout) : undefined;
  const { data, error } = answerSchema.optional().safeParse(json);
  const specific = data?.hookSpecificOutput;
  const reason = specific?.permissionDecisionReason || data?.reason || undefined;
  const decision = specific?.permissionDecision ?? data?.decision;
  const blocks = exitCode === 2 || decision === 'deny' || decision === 'block';
  const plain = json === undefined ? truncate(stdout, MAX_TEXT_CHARS) : '';

  if (!blocks && !data) {
    const [issue] = error?.issues ?? [];
    if (issue) return { failure: `gave an answer that cannot be used. ${issue.path.join('.')}: ${issue.message}` };
    if (exitCode !== 0)
      return { failure: `failed with exit code ${exitCode ?? 'unknown'}. ${truncate(stderr || plain, 1000)}` };
    if (event === 'SessionStart' || event === 'UserPromptSubmit') return { context: plain || undefined };
    return stdout.startsWith('{') ? { failure: 'gave an answer that is not valid JSON.' } : {};
  }
  return {
    block: blocks ? reason || stderr || plain || 'It gave no reason.' : undefined,
    halt: data?.continue === false ? data.stopReason || 'It gave no reason.' : undefined,
    permission: decision === 'ask' ? 'ask' : decision && !blocks ? 'allow' : undefined,
    context: specific?.additionalContext || undefined,
    message: [data?.systemMessage, decision === 'ask' && reason].filter(Boolean).join('\n') || undefined,
    updatedInput: specific?.updatedInput ?? undefined,
  };
}
