import type { Installed } from '#shared/api/external.ts';

export interface Preset {
  label: string;
  name: string;
  /** `HOST` and `POD` are for the person to replace. */
  command: string;
  /** The package that npx fetches where the command's program is not installed. */
  npx?: string;
  /** What the person has to see to themselves. */
  hint: string;
  remote?: boolean;
}

const FAR_SIDE = 'Coppice must be installed there, with a model and a key of its own.';

export const PRESETS: Preset[] = [
  {
    label: 'Claude Code',
    name: 'claude',
    command: 'claude-agent-acp',
    npx: '@agentclientprotocol/claude-agent-acp',
    hint: 'Uses your Claude subscription or API key. Test shows whether it is signed in.',
  },
  {
    label: 'Codex',
    name: 'codex',
    command: 'codex-acp',
    npx: '@agentclientprotocol/codex-acp',
    hint: 'Uses your ChatGPT plan or API key. Test shows whether it is signed in.',
  },
  {
    label: 'Gemini CLI',
    name: 'gemini',
    command: 'gemini --acp',
    npx: '@google/gemini-cli',
    hint: 'Uses your Google account or API key. Test shows whether it is signed in.',
  },
  {
    label: 'OpenCode',
    name: 'opencode',
    command: 'opencode acp',
    hint: 'Install it, and sign in first by running “opencode auth login” in a terminal.',
  },
  {
    label: 'Qwen Code',
    name: 'qwen',
    command: 'qwen --acp',
    hint: 'Install it, and sign in first by running “qwen” in a terminal.',
  },
  {
    label: 'Coppice over ssh',
    name: 'remote',
    command: 'ssh -T -o BatchMode=yes -o ServerAliveInterval=15 HOST coppice acp',
    hint: `Replace HOST with a machine that lets you in without a password. ${FAR_SIDE}`,
    remote: true,
  },
  {
    label: 'Coppice in a pod',
    name: 'pod',
    command: 'kubectl exec -i POD -- coppice acp',
    hint: `Replace POD with the name of a running pod. ${FAR_SIDE}`,
    remote: true,
  },
  {
    label: 'Another agent',
    name: '',
    command: '',
    hint: 'Any program that speaks the Agent Client Protocol on stdio.',
  },
];

const LEAST_NODE = 20;

const programOf = ({ command }: Preset): string => command.split(' ')[0] ?? '';

/** What is looked for on the `PATH`: each local agent, and what speaks ACP for it. */
export const PROGRAMS = [
  ...new Set(PRESETS.flatMap((preset) => (preset.remote || !preset.name ? [] : [preset.name, programOf(preset)]))),
  'npx',
];

/** How to start the agent on this machine. `found` means that the person has it, and `needs` that it cannot start yet. */
export function launchOf(preset: Preset, installed?: Installed): { command: string; found: boolean; needs?: string } {
  const { name, command, npx } = preset;
  const program = programOf(preset);
  const has = (one: string): boolean => installed?.programs.includes(one) ?? false;
  const found = has(name) || has(program);
  if (has(program) || !PROGRAMS.includes(program)) return { command, found };
  const missing = `"${program}" was not found on your PATH.`;
  if (!npx) return { command, found, needs: installed && `${missing} Install ${preset.label} first.` };
  const fetched = { command: command.replace(program, `npx -y ${npx}`), found };
  if (!installed || (has('npx') && (installed.node ?? 0) >= LEAST_NODE)) return fetched;
  const node = installed.node ? `Node ${installed.node}${has('npx') ? '' : ' without npx'}` : 'none';
  return {
    ...fetched,
    needs: `This needs Node ${LEAST_NODE} or later with npx, and this machine has ${node}. Install Node from nodejs.org, or put the program "${program}" on your PATH.`,
  };
}
