import { PROJECT } from '#testing/agent-job.ts';

/** The agents list their commands and models at length, and again at every change. */
const LISTS = ['availableCommands', 'availableModels', 'options'];
const KEPT = 2;

/** Makes the tap's log small, and free of this machine's paths. */
export function tidyRecording(log: string, { root, project }: { root: string; project: string }): string {
  const tidy = function (this: object, key: string, value: unknown): unknown {
    if (key === 'description' && typeof value === 'string') return value.slice(0, 60);
    // A permission request has `options` too.
    return Array.isArray(value) && LISTS.includes(key) && !('toolCall' in this) ? value.slice(0, KEPT) : value;
  };
  return log
    .replaceAll(project, PROJECT)
    .replaceAll(root, '')
    .replace(/.+/g, (line) => JSON.stringify(JSON.parse(line, tidy)));
}
