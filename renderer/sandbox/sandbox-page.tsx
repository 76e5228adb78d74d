import { ShieldAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Section, TextRow } from '../settings/rows.tsx';
import { Scoped } from '../settings/scope.tsx';
import { Banner } from '../ui/banner.tsx';
import { useSandboxProblem } from './unavailable.tsx';

export function SandboxPage({ project }: { project?: string }): ReactNode {
  const problem = useSandboxProblem();
  return (
    <Scoped project={project}>
      {problem && <Banner icon={ShieldAlert}>{problem}</Banner>}
      <Section
        title="What confined commands may also do"
        description="In the mode Sandbox, commands write only to their session’s folder, cannot read your keys and reach no network. A project’s lists are added to your own."
      >
        <TextRow
          list
          setting="sandbox.hosts"
          label="Hosts to reach"
          description="One a line. You are asked about any other."
          example="*.example.com"
        />
        <TextRow
          list
          numbers
          setting="sandbox.ports"
          label="Your ports to reach"
          description="One a line, for servers on this machine such as a database."
          example="5432"
        />
        <TextRow
          list
          setting="sandbox.write"
          label="Folders to write to"
          description="One a line."
          example="~/builds"
        />
      </Section>
    </Scoped>
  );
}
