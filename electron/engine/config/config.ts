import type { Rule } from '#shared/rules.ts';
import { type Settings, settingsSchema } from '#shared/settings.ts';
import type { Core } from '../core.ts';

/** Settings, trust and remembered approvals. */
export interface Config {
  /**
   * What applies to the project, or the home's alone: cached, so cheap enough for every step. "Always allow" rules are
   * among its rules. Throws a `Fault` of kind `settings` that names the file, line and key.
   */
  settings(project?: string): Settings;
  /** What was skipped or not understood, and why. */
  notices(project: string): string[];
  trusted(project: string): boolean;
  /** Stores "always allow" rules for the project, outside it. */
  remember(project: string, rules: Rule[]): void;
  /** Returns the function that ends the subscription. */
  onChange(listener: () => void): () => void;
}

export function createConfig(_core: Core): Config {
  const settings = settingsSchema.parse({});
  return {
    settings: () => settings,
    notices: () => [],
    trusted: () => false,
    remember: () => {},
    onChange: () => () => {},
  };
}
