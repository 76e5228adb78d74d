import { Fault } from '#shared/errors.ts';
import { isObject } from '#shared/json.ts';
import { spelledOut } from '../../calls/permissions/rule-forms.ts';
import { ruleProblem } from '../../calls/permissions/rule-problems.ts';
import { READING, toolsFor } from '../../config/tool-names.ts';
import { mayUse } from '../../sessions/agents.ts';
import type { Agent } from '../../sessions/run.ts';
import { flagOf, lineOf } from './front-matter.ts';

export interface ToolLimits {
  /** Without a list, all. */
  tools?: string[];
  withheld: string[];
  parts: { only: string[]; denied: string[] };
  problems: string[];
}

/** One line of OpenCode's `permission` map or `permissions` list. */
interface Permission {
  tool: string;
  resource: string;
  effect: string;
}

/** What the front matter lets an agent use. What we cannot enforce as written is narrowed, never widened. */
export function toolLimits(fields: Record<string, unknown>): ToolLimits {
  const limits: ToolLimits = { withheld: [], parts: { only: [], denied: [] }, problems: [] };
  for (const listed of [fields.tools, fields.tool, fields.allowedtools]) {
    if (isObject(listed)) readSwitches(limits, listed);
    else if (listed !== undefined) grantOnly(limits, namesIn(listed));
  }
  for (const name of namesIn(fields.disallowedtools ?? '')) withhold(limits, name);
  readPermissions(limits, [...permissionsIn(fields.permission), ...permissionsIn(fields.permissions)]);
  if (lineOf(fields.permissionmode) === 'plan') grantOnly(limits, READING);

  // A patch or a landing would do what the withheld tool does.
  if (limits.withheld.includes('write_file') || limits.withheld.includes('edit_file')) {
    limits.withheld.push('apply_patch', 'land_changes');
  }
  limits.withheld = [...new Set(limits.withheld)];
  limits.tools = limits.tools?.filter((tool) => !limits.withheld.includes(tool));
  if (limits.tools?.length === 0) limits.problems.push('It is left with no tools.');
  return limits;
}

type Limited = Pick<Agent, 'tools' | 'withheld' | 'parts'>;

export function isLimited({ tools, withheld = [], parts }: Limited): boolean {
  return tools !== undefined || withheld.length > 0 || Boolean(parts?.only.length || parts?.denied.length);
}

/** Leaves only what `bound` allows too. */
export function confine(limits: ToolLimits, bound: Limited): void {
  limits.withheld = [...new Set([...limits.withheld, ...(bound.withheld ?? [])])];
  limits.tools = (limits.tools ?? bound.tools)?.filter((tool) => mayUse(bound, tool) && mayUse(limits, tool));
  const { only = [], denied = [] } = bound.parts ?? {};
  const isBound = (part: string): boolean => only.some((other) => toolOf(other) === toolOf(part));
  limits.parts = {
    only: [...limits.parts.only.filter((part) => !isBound(part)), ...only],
    denied: [...limits.parts.denied, ...denied],
  };
}

/** Ours for the name before the brackets. */
export function toolOf(part: string): string | undefined {
  return toolsFor(part.replace(/\(.*/s, ''))?.[0];
}

/** `Bash(git add:*, git push:*)` is two rules. Nothing if no rule can say what is written. */
function partsOf(limits: ToolLimits, written: string): string[] | undefined {
  const [, tool, inner = ''] = /^(\S+?)\s*\((.*)\)$/s.exec(written) ?? [];
  const parts = inner.split(/,(?![^{]*\})/).map((piece) => `${tool}(${piece.trim()})`);
  const rules = parts.map((part) => ({ action: 'deny', tool: part }) as const);
  const problem = tool ? rules.map((rule) => ruleProblem(rule)).find(Boolean) : 'Its bracket is never closed.';
  if (!problem && rules.every((rule) => spelledOut(rule) !== rule)) return parts;
  limits.problems.push(
    `${written} cannot be made a rule, so it grants nothing and withholds all. ${problem ?? ''}`.trim(),
  );
  return undefined;
}

function namesIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(namesIn);
  if (typeof value !== 'string') throw new Fault('Its list of tools cannot be read. Write it as: Read, Grep');
  if (/:\s*(false|no|off|deny)\b/i.test(value)) throw new Fault('Its map of tools is not valid YAML.');
  return value.match(/[\w*][\w*.-]*(?:\s*\((?:\([^()]*\)|[^)])*\)?)?/g) ?? [];
}

function grantOnly(limits: ToolLimits, names: string[]): void {
  if (names.includes('*')) return;
  const granted = names.flatMap((name) => {
    if (name.includes('(')) return grantPart(limits, name, names);
    const tools = toolsFor(name);
    if (!tools) limits.problems.push(`${name} is not a built-in tool.`);
    return tools ?? [name];
  });
  limits.tools = [...new Set(granted)].filter((tool) => limits.tools?.includes(tool) ?? true);
}

function grantPart(limits: ToolLimits, written: string, others: string[]): string[] {
  const parts = partsOf(limits, written);
  const whole = others.some((name) => !name.includes('(') && toolOf(name) === toolOf(written));
  if (parts && !whole) limits.parts.only.push(...parts);
  return (parts && toolsFor(written.replace(/\s*\(.*/s, ''))) ?? [];
}

function withhold(limits: ToolLimits, written: string): void {
  const parts = written.includes('(') ? partsOf(limits, written) : undefined;
  const name = written.replace(/\(.*/s, '').trim();
  if (parts) limits.parts.denied.push(...parts);
  else limits.withheld.push(...(toolsFor(name) ?? [name]));
}

/** OpenCode's `tools: { write: false }`. */
function readSwitches(limits: ToolLimits, switches: Record<string, unknown>): void {
  const names = Object.keys(switches);
  const on = names.filter((name) => flagOf(switches[name]));
  for (const name of names) if (name !== '*' && !on.includes(name)) withhold(limits, name);
  if (on.length === 0 && !names.includes('*')) return;
  // Authors of such maps count on reading being on unless they mention it.
  const mentionsReading = names.some((name) => name === '*' || toolsFor(name)?.some((tool) => READING.includes(tool)));
  grantOnly(limits, mentionsReading ? on : [...READING, ...on]);
}

function permissionsIn(value: unknown): Permission[] {
  if (value === undefined) return [];
  if (Array.isArray(value) && value.every(isObject)) {
    return value.map((rule) => ({
      tool: lineOf(rule.action),
      resource: lineOf(rule.resource) || '*',
      effect: lineOf(rule.effect),
    }));
  }
  const byTool = /^(allow|ask|deny)$/.test(lineOf(value)) ? { '*': value } : value;
  if (!isObject(byTool)) throw new Fault('Its permissions are not valid YAML.');
  return Object.entries(byTool).flatMap(([tool, effects]) =>
    Object.entries(isObject(effects) ? effects : { '*': effects }).map(([resource, effect]) => ({
      tool,
      resource,
      effect: lineOf(effect),
    })),
  );
}

function readPermissions(limits: ToolLimits, permissions: Permission[]): void {
  const denies = ({ effect }: Permission): boolean => effect !== 'allow' && effect !== 'ask';
  // There, `edit` stands for every way to change a file.
  const namesOf = ({ tool }: Permission): string[] => (tool === 'edit' ? ['edit', 'write', 'patch'] : [tool]);
  const written = ({ tool, resource }: Permission): string => `${tool}(${resource})`;
  const whole = permissions.filter((rule) => !denies(rule) && rule.resource === '*' && rule.tool !== '*');
  for (const rule of permissions.filter(denies)) {
    const exceptions = permissions.filter(
      (other) => other.tool === rule.tool && !denies(other) && other.resource !== '*',
    );
    const only = rule.resource === '*' ? exceptions.flatMap((other) => partsOf(limits, written(other)) ?? []) : [];
    if (rule.tool === '*') grantOnly(limits, whole.flatMap(namesOf));
    else if (rule.resource !== '*') withhold(limits, written(rule));
    else if (only.length > 0) limits.parts.only.push(...only);
    else for (const name of namesOf(rule)) withhold(limits, name);
  }
  if (permissions.some(({ effect }) => effect === 'ask')) {
    limits.problems.push('Its "ask" permissions are not used: your permission mode and rules decide what asks.');
  }
}
