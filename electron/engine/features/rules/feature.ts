import { isDeepStrictEqual } from 'node:util';
import type { RuleTrial, SampleCall } from '#shared/api/rules.ts';
import type { Rule } from '#shared/rules.ts';
import type { Permissions } from '../../calls/permissions/permissions.ts';
import { ruleProblem } from '../../calls/permissions/rule-problems.ts';
import type { Access } from '../../calls/tool.ts';
import type { Config } from '../../config/config.ts';
import type { Agents } from '../../sessions/agents.ts';
import type { ServingFeature } from '../feature.ts';

interface Deps {
  config: Config;
  permissions: Permissions;
  agents: Agents;
}

function callOf({ kind, text }: SampleCall): { tool: string; access: Access[] } {
  switch (kind) {
    case 'command':
      return { tool: 'shell', access: [{ kind, command: text }] };
    case 'read':
      return { tool: 'read_file', access: [{ kind, path: text }] };
    case 'write':
      return { tool: 'edit_file', access: [{ kind, path: text }] };
    case 'fetch':
      return { tool: 'web_fetch', access: [{ kind, url: text.includes('://') ? text : `https://${text}` }] };
    case 'agent':
      return { tool: 'subagent', access: [{ kind, name: text }] };
    case 'tool':
      return { tool: text, access: text.startsWith('mcp__') ? [{ kind: 'opaque', subject: text }] : [] };
  }
}

/** Lets the person see what rules do before an agent runs into them. */
export function rulesFeature({ config, permissions, agents }: Deps): ServingFeature<'rules'> {
  /** Judges the sample as a real call is judged, and runs nothing. */
  async function tryCall(project: string, sample: SampleCall, rules: Rule[]): Promise<RuleTrial> {
    const { tool, access } = callOf(sample);
    const settings = config.settings(project);
    const { mode } = settings.permissions;
    const session = { id: 'sample', treeId: 'sample', agent: agents.lead.name, project, cwd: project };
    const confined = access.map((one) => (one.kind === 'command' ? { ...one, confined: mode === 'sandbox' } : one));
    const run = { session, mode, settings: { ...settings, permissions: { mode, rules } } };
    const ruling = await permissions.rule({ tool, run }, confined);
    return { action: ruling.action, reason: ruling.action === 'allow' ? undefined : ruling.reason };
  }

  return {
    onDelete: ({ id, project }) => {
      if (config.view(project).remembered.some(({ tree }) => tree === id))
        config.update(project, ({ rules }) => ({ rules: rules.filter(({ tree }) => tree !== id) }));
    },
    handlers: {
      'rules.problems': async ({ project, rules }) => {
        const known = project === undefined ? undefined : [agents.lead, ...(await agents.list(project))];
        const names = known?.map(({ name }) => name);
        return rules.map((rule) => ruleProblem(rule, names) ?? null);
      },
      'rules.try': async ({ project, sample, add, drop }) => {
        const saved = config.settings(project).permissions.rules;
        const others = saved.filter((rule) => !isDeepStrictEqual(rule, drop));
        const without = await tryCall(project, sample, others);
        return add ? { ...(await tryCall(project, sample, [add, ...others])), without: without.action } : without;
      },
    },
  };
}
