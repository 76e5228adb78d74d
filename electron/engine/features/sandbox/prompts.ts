// What agents are told of the sandbox.
export const SANDBOX_PROMPT = `# Sandbox
Commands run unasked, in a sandbox. They write only to the working folder and $TMPDIR, which file tools cannot see. Installing packages and committing work. The user is asked about each new host. Commands reach each other's servers but not each other's processes. Empty .coppice, .claude and .mcp.json folders are the sandbox's; leave them.`;

/** Opens the note on a command that was refused a connection. */
export const BLOCKED = 'The sandbox stood in the way.';

const WAY_OUT =
  'If there is no way to do the job inside it, call shell again with outside_sandbox set to your reason, and the user is asked.';

/** What the system says when the sandbox stands in the way. The first sign is certain even if the command went on. */
const SIGNS: [RegExp, string][] = [
  [
    /read-only file system|EROFS|resource busy|EBUSY/i,
    "Only the working folder and $TMPDIR can be written, without git's settings and hooks, .coppice, .claude and .mcp.json.",
  ],
  [/\b(not|no|any) write?able\b/i, 'Only the working folder and $TMPDIR can be written.'],
  [
    /permission denied|operation not permitted|EACCES|EPERM|no new privileges/i,
    'Some files are out of bounds, and no command can gain privileges.',
  ],
  [
    /connection refused|ECONNREFUSED|(couldn't|could not|cannot|can't|failed to) connect/i,
    "The user's own servers and sockets cannot be reached, except on the ports in the setting sandbox.ports.",
  ],
  [
    /network is unreachable|ENETUNREACH|EAI_AGAIN|ENOTFOUND|resolve host|name resolution|UnknownHost/i,
    'Other hosts can be reached only through the proxy in $HTTPS_PROXY.',
  ],
  [/no such process/i, "A command cannot see another's processes. Use stop_command."],
  [/^bwrap: /m, 'The sandbox could not be set up, so nothing was run.'],
];

interface Ended {
  output: string;
  failed: boolean;
  /** Why each connection was refused while it ran. */
  refusals: string[];
  /** The paths that it could not see. */
  hidden: string[];
}

export function failureNote({ output, failed, refusals, hidden }: Ended): string | undefined {
  const signs = SIGNS.filter(([sign], at) => (failed || at === 0) && sign.test(output)).map(([, cause]) => cause);
  const unseen = failed ? hidden.filter((path) => output.includes(path)).map((path) => `${path} is hidden.`) : [];
  const causes = [...refusals.slice(0, 5), ...unseen.slice(0, 3), ...signs];
  if (causes.length === 0) return undefined;
  const lead = refusals.length > 0 ? BLOCKED : 'The sandbox may be the cause.';
  return `[${lead} ${causes.join(' ')} ${WAY_OUT}]`;
}
