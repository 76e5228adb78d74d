import type { PromptCommand } from '#shared/api/library.ts';
import { Fault } from '#shared/errors.ts';
import { mayUse } from '../../sessions/agents.ts';
import type { Agent } from '../../sessions/run.ts';
import { confine, isLimited, toolLimits } from './agent-tools.ts';
import { type Document, firstLine, flagOf, lineOf } from './front-matter.ts';

export interface Command extends PromptCommand {
  template: string;
}

export interface Skill extends Command {
  folder: string;
  forModel: boolean;
  forPerson: boolean;
}

/** What a file defines, and what the person should know of it. */
export interface Definition<Value> {
  value: Value;
  facts: string[];
  problems: string[];
}

const MAX_DESCRIPTION_CHARS = 1024;
const BUILT_IN = ['lead', 'general', 'explorer', 'planner'];
const MODEL_ALIASES = /^(default|fable|haiku|sonnet|opus|opusplan)(\[\w+\])?$/i;

/** The agent gets no tool that its namesake among `bounds` lacks. */
export function agentOf(
  { fields, body }: Document,
  fileName: string,
  providers: string[],
  bounds: Agent[] = [],
): Definition<Agent> {
  if (!fields) throw new Fault('It has no front matter. Start it with a description between two lines of ---.');
  if (flagOf(fields.disable) || flagOf(fields.disabled)) throw new Fault('Its front matter disables it.');
  const limits = toolLimits(fields);
  const { problems } = limits;

  let name = nameOf(fields.name, fileName);
  // The read-only roles are a promise that no file may take back.
  if (BUILT_IN.includes(name)) {
    problems.push(`${name} is a built-in agent, so this one is called custom-${name}.`);
    name = `custom-${name}`;
  }
  const bound = bounds.findLast((agent) => agent.name === name);
  if (bound && isLimited(bound)) {
    confine(limits, bound);
    problems.push(`Until you trust the project, it gets no tool that your own ${name} lacks.`);
  }
  const { tools, withheld } = limits;
  if (isLimited(limits) && mayUse(limits, 'subagent')) {
    problems.push('It can delegate, and its subagents have their own tools. Withhold Task to prevent that.');
  }
  const wanted = lineOf(fields.model).replace(/#.*|^inherit$/i, '');
  const [provider = '', id] = wanted.split('/');
  const known = id === undefined ? !MODEL_ALIASES.test(wanted) : providers.includes(provider);
  const model = wanted && known ? wanted : undefined;
  if (!known) problems.push(`No provider of yours is known to serve "${wanted}", so it runs on its parent's model.`);

  const granted = tools ? tools.join(', ') || 'none' : `all${withheld.length ? ` but ${withheld.join(', ')}` : ''}`;
  return {
    value: { name, description: describe(fields, body), prompt: body, tools, withheld, model },
    facts: [`Tools: ${granted}`, ...(model ? [`Model: ${model}`] : [])],
    problems: [...new Set(problems)],
  };
}

export function commandOf({ fields = {}, body }: Document, name: string): Definition<Command> {
  if (!body) throw new Fault('It has no text after its front matter.');
  const argumentHint = lineOf(fields.argumenthint) || undefined;
  return {
    value: { name: nameOf(undefined, name), description: describe(fields, body), argumentHint, template: body },
    facts: argumentHint ? [`Arguments: ${argumentHint}`] : [],
    problems: /(^|\s)!`/.test(body) ? ['Its !`command` parts are not run first: the agent gets them as text.'] : [],
  };
}

export function skillOf(document: Document, folderName: string, folder: string): Definition<Skill> {
  const { fields = {} } = document;
  const { value, facts, problems } = commandOf(document, nameOf(fields.name, folderName));
  const forModel = !flagOf(fields.disablemodelinvocation);
  if (!lineOf(fields.description)) problems.push('It has no description, so agents see only its first line.');
  return {
    value: { ...value, folder, forModel, forPerson: flagOf(fields.userinvocable) ?? true },
    facts: forModel ? facts : [...facts, `Only loaded when you type /${value.name}`],
    problems,
  };
}

function nameOf(field: unknown, fallback: string): string {
  return (lineOf(field) || fallback).replace(/\s+/g, '-').slice(0, 100);
}

function describe(fields: Record<string, unknown>, body: string): string {
  return (lineOf(fields.description) || firstLine(body)).slice(0, MAX_DESCRIPTION_CHARS);
}
