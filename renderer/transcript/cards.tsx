import { CornerDownRight, ListChecks } from 'lucide-react';
import { type ComponentType, type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { useStore } from 'zustand';
import type { Card } from '#shared/events.ts';
import { noteForPeople } from '#shared/landing.ts';
import type { ReportState } from '#shared/messages.ts';
import type { Plan } from '#shared/requests.ts';
import type { EntryOf } from '#shared/transcript.ts';
import { Markdown } from '../code/markdown.tsx';
import { insertIntoComposer } from '../composer/drafts.ts';
import { type CardProps, cardView } from '../feature.ts';
import { act } from '../state/act.ts';
import { useSessionValue } from '../state/sessions.ts';
import { openSession } from '../state/view.ts';
import { Button } from '../ui/button.tsx';
import { classes } from '../ui/classes.ts';
import { dropSecondClick } from '../ui/second-click.ts';
import styles from './card.module.css';
import { CardFrame } from './card-frame.tsx';
import { FailureOutput } from './failure-output.tsx';
import { PlanView } from './plan-view.tsx';
import { useDisclosure, useScope } from './scope.ts';

const REPORTED: Record<ReportState, string> = {
  final: 'report',
  interim: 'interim report',
  failed: 'failed',
  stopped: 'stopped',
};

/** The parent reads `subagent ID (title)` or `command ID (line)`, and the person has no use for the id. */
const withoutId = (work: string): string => work.replace(/^\w+ \S+ \((.*)\)$/s, '$1');

function Note({ text }: { text: string }): ReactNode {
  const [, words = text, output, log] = /^(Checks failed:)\n(.*?)(?:\nWhole log: ([^\n]*))?$/s.exec(text) ?? [];
  return (
    <>
      <p className={styles.note}>{words}</p>
      {output && <FailureOutput output={output} log={log} />}
    </>
  );
}

export function ReportCard({ entry: { key, report } }: { entry: EntryOf<'report'> }): ReactNode {
  const { sessionId, verbosity } = useScope();
  const { title, agent, state, body, cause, running, notes } = report;
  const exists = useSessionValue(report.sessionId, () => true);
  const facts = [cause, running.length > 0 && `Still running then: ${running.map(withoutId).join('; ')}`].filter(
    Boolean,
  );
  return (
    <CardFrame
      label={`Report from ${title}`}
      tone={state === 'failed' ? 'danger' : undefined}
      heading={
        <>
          <CornerDownRight size={13} />
          <button
            type="button"
            className={classes('truncate', styles.title)}
            disabled={!exists}
            onClick={(event) => openSession(report.sessionId, { beside: event.altKey })}
          >
            {title}
          </button>
          <span className={styles.aside}>
            {agent} · {REPORTED[state]}
          </span>
        </>
      }
    >
      {body && (
        <Clipped id={key} openByDefault={verbosity === 'high'}>
          <Markdown text={body} sessionId={exists ? report.sessionId : sessionId} />
        </Clipped>
      )}
      {facts.length > 0 && <p className={styles.note}>{facts.join('\n')}</p>}
      {notes.map((note) => (
        <Note key={note} text={noteForPeople(note)} />
      ))}
    </CardFrame>
  );
}

const CLIPPED_FROM_PX = 200;

/** Shows the start of tall content, and the rest on request. */
export function Clipped(props: { id: string; openByDefault?: boolean; children: ReactNode }): ReactNode {
  const [open, toggle] = useDisclosure(props.id, props.openByDefault);
  const box = useRef<HTMLDivElement>(null);
  const [tall, setTall] = useState(false);
  useLayoutEffect(() => setTall((box.current?.scrollHeight ?? 0) > CLIPPED_FROM_PX), []);
  return (
    <>
      <div ref={box} className={classes(tall && !open && styles.clipped)}>
        {props.children}
      </div>
      {tall && (
        <Button variant="ghost" size="small" className={styles.more} onPress={toggle}>
          {open ? 'Show less' : 'Show all'}
        </Button>
      )}
    </>
  );
}

function PlanFrame({ children }: { children: ReactNode }): ReactNode {
  const heading = (
    <>
      <ListChecks size={14} />
      Plan
    </>
  );
  return (
    <CardFrame label="Plan" heading={heading}>
      {children}
    </CardFrame>
  );
}

export function PlanCard({ plan }: { plan: Plan }): ReactNode {
  return (
    <PlanFrame>
      <PlanView plan={plan} sessionId={useScope().sessionId} />
    </PlanFrame>
  );
}

/** A planner's text that the lead never put up for approval. */
function PlannerText({ text, index }: { text: string; index: number }): ReactNode {
  const { sessionId, feed } = useScope();
  const answered = useStore(
    feed.store,
    ({ entries }) => (entries.findLast(({ kind }) => kind === 'prompt')?.index ?? 0) > index,
  );
  const open = useSessionValue(sessionId, ({ queued, elsewhere }) => queued.length === 0 && !elsewhere);
  const goAhead = (): unknown => act('sessions.send', { sessionId, text: 'Go ahead with the planner’s plan.' });
  const amend = (): void => insertIntoComposer(sessionId, `Go ahead with this plan:\n\n${text}`);
  return (
    <PlanFrame>
      <Markdown text={text} sessionId={sessionId} />
      {open && !answered && (
        <div className={styles.actions} onClickCapture={dropSecondClick}>
          <Button variant="primary" onPress={goAhead}>
            Go ahead
          </Button>
          <Button onPress={amend}>Edit first</Button>
        </div>
      )}
    </PlanFrame>
  );
}

export function FeatureCard({ entry: { card, index } }: { entry: EntryOf<'card'> }): ReactNode {
  const { sessionId } = useScope();
  if (card.kind === 'plan') return <PlannerText text={card.text} index={index} />;
  const View: ComponentType<CardProps<Card['kind']>> | undefined = cardView<Card['kind']>(card.kind);
  return View && <View card={card} sessionId={sessionId} />;
}
