import { Target } from 'lucide-react';
import type { ReactNode } from 'react';
import { Fault } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import type { CardProps, Command, WindowFeature } from '../feature.ts';
import { Ticks } from '../review/ticks.tsx';
import { call } from '../state/bridge.ts';
import { useSessionValue } from '../state/sessions.ts';
import { openOverlay, openSession } from '../state/view.ts';
import { CardFrame } from '../transcript/card-frame.tsx';
import { Badge } from '../ui/badge.tsx';
import { overlay } from '../ui/overlay.tsx';
import { parseGoal } from './goal-argument.ts';
import { GoalBar } from './goal-bar.tsx';
import { GoalDialog, startGoal } from './goal-dialog.tsx';

const VERBS = ['pause', 'resume', 'clear'] as const;

function GoalCard({ card: { text, met, checked, account }, sessionId }: CardProps<'goal'>): ReactNode {
  const shownAsFailure = useSessionValue(
    sessionId,
    ({ status }) => status.kind === 'failed' && status.cause === account,
  );
  if (shownAsFailure) return null;
  const heading = (
    <>
      <Target size={15} />
      <span className="truncate">{text}</span>
      {met && <Badge tone={checked ? 'success' : 'neutral'}>{checked ? 'Checked' : 'Unchecked'}</Badge>}
    </>
  );
  return (
    <CardFrame label={met ? 'Goal met' : 'Goal not met'} tone={met ? undefined : 'danger'} heading={heading}>
      <p>
        <Ticks text={account} />
      </p>
    </CardFrame>
  );
}

async function runGoalCommand({ id: sessionId }: Session, argument: string): Promise<void> {
  const verb = VERBS.find((word) => word === argument.trim());
  if (verb) return call(`goal.${verb}`, { sessionId });
  const goal = parseGoal(argument);
  if (goal.check === '') throw new Fault('Put a command after --check, such as: --check npm test', 'usage');
  if (goal.text) return startGoal(sessionId, goal);
  // A session that this command has just begun would otherwise be opened afterwards, which closes the form.
  openSession(sessionId);
  openOverlay('goal', sessionId);
}

export const feature: WindowFeature = {
  slashCommands: [
    {
      name: 'goal',
      description: 'Keep going until a check passes',
      argumentHint: 'GOAL --check COMMAND',
      startsSession: true,
      run: runGoalCommand,
    },
  ],
  commands: [
    {
      id: 'set-goal',
      title: 'Set a goal…',
      icon: Target,
      when: ({ session }) => session !== undefined,
      run: ({ session }) => openOverlay('goal', session?.id),
    },
    ...VERBS.map(
      (verb): Command => ({
        id: `${verb}-goal`,
        title: `${verb.charAt(0).toUpperCase()}${verb.slice(1)} the goal`,
        icon: Target,
        when: ({ session }) => session?.goal !== undefined,
        run: ({ session }) => session && runGoalCommand(session, verb),
      }),
    ),
  ],
  sessionBanners: [{ id: 'goal', order: 50, component: GoalBar }],
  overlays: [overlay('goal', GoalDialog)],
  cards: { goal: GoalCard },
};
