import type { ReactNode } from 'react';
import { OwnCommands } from '../proposals/own-commands.tsx';
import { Section, SwitchRow, TextRow } from './rows.tsx';
import { Scoped } from './scope.tsx';

export function ChecksPage({ project }: { project?: string }): ReactNode {
  return (
    <Scoped project={project} initial="project">
      {project && <OwnCommands project={project} />}
      <Section
        title="Checks"
        description="Run when a session that changed files ends, and on each merge before it lands."
      >
        <TextRow
          list
          setting="checks"
          label="Check commands"
          description="One a line. Work counts as checked when all exit 0."
          example="npm test"
        />
        <SwitchRow
          setting="proveTests"
          label="Try new tests on the old code"
          description="Says whether they fail without the change. It takes one or two more runs of the tests."
        />
      </Section>
      <Section title="New worktrees">
        <SwitchRow
          setting="worktrees.dependencies"
          label="Copy installed dependencies"
          description="Such as node_modules and .venv. Each worktree gets its own."
        />
        <TextRow
          list
          setting="worktrees.copy"
          label="Ignored files to copy in"
          description="One a line. Those that .worktreeinclude names are copied too."
          example=".env"
        />
        <TextRow
          setting="worktrees.setup"
          label="Set-up command"
          description="Runs in the worktree before any tokens are spent."
          example="npm ci"
        />
      </Section>
    </Scoped>
  );
}
