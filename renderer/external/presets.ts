export interface Preset {
  label: string;
  name: string;
  /** `HOST` and `POD` are for the person to replace. */
  command: string;
  /** What the person has to see to themselves. */
  hint: string;
  remote?: boolean;
}

const FAR_SIDE = 'Coppice must be installed there, with a model and a key of its own.';

export const PRESETS: Preset[] = [
  {
    label: 'Claude Code',
    name: 'claude',
    command: 'npx -y @agentclientprotocol/claude-agent-acp',
    hint: 'Sign in first by running “claude” in a terminal. npx fetches its ACP adapter, which needs Node 22.',
  },
  {
    label: 'Codex',
    name: 'codex',
    command: 'npx -y @agentclientprotocol/codex-acp',
    hint: 'Sign in first by running “codex login” in a terminal. npx fetches its ACP adapter.',
  },
  {
    label: 'Gemini CLI',
    name: 'gemini',
    command: 'gemini --acp',
    hint: 'Install it, and sign in first by running “gemini” in a terminal.',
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
