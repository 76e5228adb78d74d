export const HELP = `Coppice supervises coding agents that work in parallel.

Usage
  coppice [DIR] [--demo]          Open the window, on DIR if given. Chromium's switches pass through.
  coppice run [options] PROMPT    Do one job without a window, until every agent is idle.
  coppice acp [options]           Serve an editor over the Agent Client Protocol on stdin and stdout.
  coppice serve [DIR] [options]   Serve the window to browsers, and print a link that pairs one.
  coppice --help | --version

A last "-" in PROMPT stands for stdin: git diff | coppice run "Review this" -

Options of run
  --agent NAME        A custom or external agent does the job, in place of the built-in lead.
  --model ID          The model, as ID or PROVIDER/ID. Also for acp.
  --effort LEVEL      How hard the model thinks: none, minimal, low, medium, high, xhigh or max.
  --mode MODE         plan, ask, edits (the default), sandbox or auto. What would ask is refused. Also for acp.
  --auto              The same as --mode auto: approve whatever no rule denies, with no sandbox.
  --cwd DIR           Work in DIR instead of the current folder.
  --continue          Go on with the folder's latest session, and resume its interrupted agents.
  --session ID        Go on with that session.
  --json              Print one event a line instead of the last answer.
  --trust             Trust this project's settings and MCP servers.
  --goal              Keep going until the goal is met.
  --check COMMAND     The goal is met when COMMAND exits 0.
  --demo              Run a scripted model on a scratch copy of a sample project. Needs no key.

Options of serve
  --port N            7317 unless given. 0 takes a free one.
  --url URL           The https address that browsers use, where a proxy or a name stands in front.
  --host ADDRESS      Listen there instead of on loopback. Needs --cert FILE and --key FILE.
  --pair              Only print a new link, for a server that is running.

Exit codes of run
  0 done, 1 failed or stopped by a limit, 2 wrong usage or settings, 130 interrupted

Environment
  OPENAI_BASE_URL, OPENAI_API_KEY   Define the provider "default".
  COPPICE_HOME                      One folder for all settings and data.
  COPPICE_ELECTRON                  "official" or "fallback": the Electron that an npm install opens the window with.`;
