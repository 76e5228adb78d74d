export const HOOK_EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PostToolUse',
  'Stop',
  'SubagentStop',
] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

/** A command that the person or a project has tied to an event. */
export interface Hook {
  event: HookEvent;
  /** Empty matches everything. */
  matcher: string;
  /** A permission rule that the call must match too. */
  condition?: string;
  command: string;
  seconds: number;
  background: boolean;
  status?: string;
  /** The settings file that names it. */
  file: string;
}

export interface ListedHook extends Hook {
  scope: 'user' | 'project';
  /** A project's hook runs only as it was when the person trusted it. */
  trusted: boolean;
}

/** Reads like "PostToolUse (Edit|Write)". */
export function occasionOf({ event, matcher, condition }: Hook): string {
  const filter = condition ?? matcher;
  return filter ? `${event} (${filter})` : event;
}
