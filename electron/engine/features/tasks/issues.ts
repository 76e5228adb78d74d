import { z } from 'zod';
import type { TaskDraft } from '#shared/api/tasks.ts';
import { Fault, rethrowBug } from '#shared/errors.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { outputOf, runProgram } from '../../workspace/git/git.ts';
import { issuePrompt } from './prompts.ts';

const NEWEST = 100;
const TIMEOUT_MS = 60_000;

const issuesSchema = z.array(z.object({ number: z.int(), title: z.string(), body: z.string() }));

export async function openIssues(checkout: Checkout): Promise<TaskDraft[]> {
  const args = ['issue', 'list', '--state=open', `--limit=${NEWEST}`, '--json=number,title,body'];
  const exit = await runProgram(checkout, 'gh', args, { timeout: TIMEOUT_MS }).catch(rethrowBug);
  if (!exit) throw new Fault('Listing issues needs the GitHub CLI, `gh`, which is not installed.', 'usage');
  return issuesSchema.parse(JSON.parse(outputOf(exit, 'gh issue list').toString())).map((issue) => ({
    id: `#${issue.number}`,
    description: `${issue.title} (#${issue.number})`,
    prompt: issuePrompt(issue),
  }));
}
