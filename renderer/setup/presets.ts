import type { ProviderSettings } from '#shared/settings.ts';

export interface Preset {
  /** The provider's name in the settings. */
  name: string;
  title: string;
  hint: string;
  baseURL: string;
  api?: ProviderSettings['api'];
  /** Hosted services need a key, and have one address. */
  hosted?: { keyEnv: string; keysAt: string };
}

export const PRESETS: readonly Preset[] = [
  {
    name: 'openai',
    title: 'OpenAI',
    hint: 'GPT models',
    baseURL: 'https://api.openai.com/v1',
    hosted: { keyEnv: 'OPENAI_API_KEY', keysAt: 'https://platform.openai.com/api-keys' },
  },
  {
    name: 'openrouter',
    title: 'OpenRouter',
    hint: 'Many vendors',
    baseURL: 'https://openrouter.ai/api/v1',
    hosted: { keyEnv: 'OPENROUTER_API_KEY', keysAt: 'https://openrouter.ai/keys' },
  },
  {
    name: 'anthropic',
    title: 'Anthropic',
    hint: 'Claude models',
    baseURL: 'https://api.anthropic.com/v1',
    api: 'anthropic',
    hosted: { keyEnv: 'ANTHROPIC_API_KEY', keysAt: 'https://platform.claude.com/settings/keys' },
  },
  {
    name: 'gemini',
    title: 'Gemini',
    hint: "Google's models",
    baseURL: 'https://generativelanguage.googleapis.com/v1beta/openai',
    hosted: { keyEnv: 'GEMINI_API_KEY', keysAt: 'https://aistudio.google.com/apikey' },
  },
  { name: 'ollama', title: 'Ollama', hint: 'On this machine', baseURL: 'http://127.0.0.1:11434/v1' },
  { name: 'lmstudio', title: 'LM Studio', hint: 'On this machine', baseURL: 'http://127.0.0.1:1234/v1' },
  { name: 'llamacpp', title: 'llama.cpp', hint: 'On this machine', baseURL: 'http://127.0.0.1:8080/v1' },
  { name: 'custom', title: 'Custom URL', hint: 'Any other server', baseURL: '' },
];

/** The preset's name, numbered if a provider has it already. */
export function freeName({ name }: Preset, taken: readonly string[]): string {
  let free = name;
  for (let number = 2; taken.includes(free); number++) free = `${name}-${number}`;
  return free;
}
