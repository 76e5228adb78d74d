import type { PromptCommand } from '#shared/api/library.ts';
import { Fault } from '#shared/errors.ts';
import { mayUse } from '../../sessions/agents.ts';
import type { Agent } from '../../sessions/run.ts';
import { confine, isLimited, toolLimits } from './agent-tools.ts';
import { type Document, firstLine, flagOf, lineOf, normalKey } from './front-matter.ts';

export interface Command extends PromptCommand {
  template: string;
  /** The names that its `arguments` key gives to the words, in order. */
  argumentNames: string[];
  /** Where its file lies. */
  folder: string;
}

export interface Skill extends Command {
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
const MODEL_ALIAS = /^(fable|haiku|sonnet|opus)(?:plan)?(?:\[\w+\])?$/i;

/** Keys that change what Claude Code or OpenCode does, and nothing here. Others, such as `color`, only describe. */
const UNSUPPORTED = {
  agent: 'hooks skills mcpServers memory maxTurns steps isolation effort initialPrompt temperature top_p',
  command: 'allowed-tools disallowed-tools model effort agent context subtask hooks paths shell',
};

function unsupportedKeys(kind: keyof typeof UNSUPPORTED, fields: Record<string, unknown>): string[] {
  const keys = UNSUPPORTED[kind].split(' ').filter((key) => fields[normalKey(key)]);
  const mode = kind === 'agent' ? lineOf(fields.permissionmode) : '';
  if (!/^(|plan|default)$/.test(mode)) keys.push('permissionMode');
  return keys.length > 0 ? [`Not supported, and ignored: ${keys.join(', ')}.`] : [];
}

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
  const { tools, withheld, parts } = limits;
  if (isLimited(limits) && mayUse(limits, 'subagent')) {
    problems.push('It can delegate, and its subagents have their own tools. Withhold Task to prevent that.');
  }
  const wanted = lineOf(fields.model).replace(/#.*|^(inherit|default)$/i, '');
  const [provider = '', id] = wanted.split('/');
  const modelAlias = MODEL_ALIAS.exec(wanted)?.[1]?.toLowerCase();
  const known = id === undefined || providers.includes(provider);
  const model = wanted && known && !modelAlias ? wanted : undefined;
  if (!known) problems.push(`No provider of yours is known to serve "${wanted}", so it runs on its parent's model.`);

  const granted = tools ? tools.join(', ') || 'none' : `all${withheld.length ? ` but ${withheld.join(', ')}` : ''}`;
  return {
    value: { name, description: describe(fields, body), prompt: body, tools, withheld, parts, model, modelAlias },
    facts: [
      `Tools: ${granted}`,
      ...(parts.only.length > 0 ? [`Only ${parts.only.join(', ')}`] : []),
      ...(parts.denied.length > 0 ? [`Never ${parts.denied.join(', ')}`] : []),
      ...(model ? [`Model: ${model}`] : []),
      ...(modelAlias ? [`Model: ${modelAlias} where a provider has it, or else its parent's`] : []),
    ],
    problems: [...new Set(problems), ...unsupportedKeys('agent', fields)],
  };
}

export function commandOf({ fields = {}, body }: Document, name: string, folder: string): Definition<Command> {
  if (!body) throw new Fault('It has no text after its front matter.');
  const argumentHint = lineOf(fields.argumenthint) || undefined;
  const argumentNames = lineOf(fields.arguments).match(/[A-Za-z_][\w-]*/g) ?? [];
  return {
    value: {
      name: nameOf(undefined, name),
      description: describe(fields, body),
      argumentHint,
      argumentNames,
      folder,
      template: body,
    },
    facts: argumentHint ? [`Arguments: ${argumentHint}`] : [],
    problems: unsupportedKeys('command', fields),
  };
}

export function skillOf(document: Document, folderName: string, folder: string): Definition<Skill> {
  const { fields = {} } = document;
  const { value, facts, problems } = commandOf(document, nameOf(fields.name, folderName), folder);
  const forModel = !flagOf(fields.disablemodelinvocation);
  if (!lineOf(fields.description)) problems.push('It has no description, so agents see only its first line.');
  return {
    value: { ...value, forModel, forPerson: flagOf(fields.userinvocable) ?? true },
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
