import { Brain, Check, CircleAlert, Ellipsis, FoldVertical, Info, Minus, TriangleAlert, X, Zap } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Answer, PersonRequest } from '#shared/requests.ts';
import type { EntryOf, Halt } from '#shared/transcript.ts';
import { Markdown } from '../code/markdown.tsx';
import { plural } from '../ui/format.ts';
import { StatusIcon } from '../ui/status-icon.tsx';
import { STATUS_WORDS, statusDetail } from '../ui/status-words.ts';
import styles from './line.module.css';
import { Line } from './line.tsx';
import { PlanView } from './plan-view.tsx';
import { useDisclosure, useScope, useText } from './scope.ts';

export function Thought({ entry }: { entry: EntryOf<'thought'> }): ReactNode {
  const disclosure = useDisclosure(entry.key, useScope().verbosity === 'high');
  return (
    <Line icon={<Brain size={13} />} text={entry.streaming ? 'Thinking…' : 'Thought'} disclosure={disclosure}>
      <ThoughtText entry={entry} />
    </Line>
  );
}

function ThoughtText({ entry }: { entry: EntryOf<'thought'> }): ReactNode {
  return <Markdown text={useText(entry)} />;
}

export function receivingText(count: number): string {
  return `Receiving ${plural(count, 'call')}…`;
}

export function Receiving({ count }: { count: number }): ReactNode {
  return <Line icon={<Ellipsis size={13} />} tone="live" text={receivingText(count)} />;
}

export function Automatic({ entry }: { entry: EntryOf<'automatic'> }): ReactNode {
  const disclosure = useDisclosure(entry.key, useScope().verbosity === 'high');
  return (
    <Line icon={<Zap size={13} />} text={entry.title} facts="automatic" disclosure={disclosure}>
      <div className={styles.output}>
        <pre>{entry.text}</pre>
      </div>
    </Line>
  );
}

export function Compaction({ entry }: { entry: EntryOf<'compacted'> }): ReactNode {
  const text = 'From here on the model reads a summary of what came before';
  return (
    <div className={styles.rule}>
      <Line icon={<FoldVertical size={13} />} text={text} disclosure={useDisclosure(entry.key)}>
        <Markdown text={entry.summary} />
      </Line>
    </div>
  );
}

const NOTICE_ICONS = { info: Info, warning: TriangleAlert, error: CircleAlert };

export function Notice({ entry: { level, text } }: { entry: EntryOf<'notice'> }): ReactNode {
  const Icon = NOTICE_ICONS[level];
  return (
    <p className={styles.notice} data-level={level}>
      <Icon size={13} role="img" aria-label={level} />
      {text}
    </p>
  );
}

/** A halt that the session has since gone on from. */
export function PastHalt({ status }: { status: Halt }): ReactNode {
  const [word, detail] = [STATUS_WORDS[status.kind], statusDetail(status)];
  const text = detail.startsWith(word) ? detail : [word, detail].filter(Boolean).join(': ');
  return <Line icon={<StatusIcon kind={status.kind} />} text={<span title={text}>{text}</span>} />;
}

function verdictOn(request: PersonRequest, answer: Answer | undefined): string {
  const asked =
    request.kind === 'approval'
      ? `${request.verb} ${request.subject}`
      : request.kind === 'plan'
        ? 'the plan'
        : `“${request.question}”`;
  switch (answer?.kind) {
    case undefined:
      return `Left unanswered: ${asked}`;
    case 'allow':
      return `${answer.always ? 'Always allowed' : 'Allowed'}: ${asked}`;
    case 'accept':
      return 'Accepted the plan';
    case 'reply':
      return `Answered “${answer.text}” to ${asked}`;
    case 'deny': {
      const refused = { approval: 'Denied:', question: 'Declined', plan: 'Sent back' }[request.kind];
      return `${refused} ${asked}${answer.reason ? ` · “${answer.reason}”` : ''}`;
    }
  }
}

export function SettledRequest({ entry: { key, request, answer } }: { entry: EntryOf<'request'> }): ReactNode {
  const { sessionId } = useScope();
  const Icon = answer === undefined ? Minus : answer.kind === 'deny' ? X : Check;
  const said = answer?.kind === 'reply' ? answer.text : answer?.kind === 'deny' ? answer.reason : undefined;
  return (
    <Line icon={<Icon size={13} />} text={verdictOn(request, answer)} disclosure={useDisclosure(key)}>
      {request.kind === 'approval' && (
        <div className={styles.output}>
          <pre className={styles.input}>{request.subject}</pre>
        </div>
      )}
      {request.kind === 'question' && <Markdown text={request.question} sessionId={sessionId} />}
      {request.kind === 'plan' && <PlanView plan={request.plan} sessionId={sessionId} />}
      {said && <p>You said: {said}</p>}
    </Line>
  );
}
