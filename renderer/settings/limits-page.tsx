import type { ReactNode } from 'react';
import { NumberRow, Section } from './rows.tsx';
import { Scoped } from './scope.tsx';

export function LimitsPage({ project }: { project?: string }): ReactNode {
  return (
    <Scoped project={project}>
      <Section title="Budget" description="For one lead and all its subagents together. The tree pauses at the cap.">
        <NumberRow
          setting="budget.usd"
          fractional
          label="Dollars"
          description="Every model in the tree needs a known price."
        />
        <NumberRow setting="budget.tokens" label="Tokens" description="Input and output together, such as 2M." />
      </Section>
      <Section
        title="Daily budget"
        description="For all trees together, in every window and terminal. Paused work goes on the next day."
      >
        <NumberRow
          setting="budget.dailyUsd"
          fractional
          label="Dollars a day"
          description="Every hosted model needs a known price."
        />
      </Section>
      <Section title="Subagents">
        <NumberRow setting="subagents.concurrency" label="Working at once" description="The rest queue." />
        <NumberRow setting="subagents.perTurn" label="Started in one reply" />
        <NumberRow
          setting="subagents.perTree"
          label="Started in one tree"
          description="Counted from your last message to the lead."
        />
        <NumberRow setting="subagents.depth" label="Levels beneath the lead" />
        <NumberRow
          setting="subagents.toolCalls"
          label="Tool calls each"
          description="Then it gets one last turn to report."
        />
      </Section>
      <Section title="Giving up">
        <NumberRow
          setting="stream.idleSeconds"
          fractional
          label="Seconds without a byte"
          description="Then the request is tried again. Local models may need longer."
        />
        <NumberRow
          setting="stream.outputSeconds"
          fractional
          label="Seconds without output"
          description="For a server that only keeps the connection alive."
        />
        <NumberRow setting="goal.rounds" label="Rounds of a goal" />
      </Section>
    </Scoped>
  );
}
