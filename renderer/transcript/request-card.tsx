import { Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Approval, PersonRequest, RequestBody } from '#shared/requests.ts';
import { Diff } from '../code/diff.tsx';
import { Markdown } from '../code/markdown.tsx';
import { OfferedRules } from '../rules/offered-rules.tsx';
import { useSessionValue } from '../state/sessions.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { StatusIcon } from '../ui/status-icon.tsx';
import { TextField } from '../ui/text-field.tsx';
import styles from './card.module.css';
import { CardFrame } from './card-frame.tsx';
import { PlanRequest } from './plan-request.tsx';
import { ActionsWithRefusal } from './refusal.tsx';
import { type RequestForm, useRequestForm } from './request-form.ts';

interface RequestCardProps {
  request: PersonRequest;
  /** Every request that the answer goes to, this one included. */
  requestIds: readonly string[];
  /** The session that asks. It makes citations open, and hides the buttons if another process runs it. */
  sessionId?: string;
}

export function RequestCard({ request, requestIds, sessionId }: RequestCardProps): ReactNode {
  const form = useRequestForm(request.id, requestIds);
  const elsewhere = useSessionValue(sessionId, (session) => session.elsewhere);
  const title = request.kind === 'approval' ? `Wants to ${request.verb}` : TITLES[request.kind];
  return (
    <CardFrame
      label={title}
      tone="attention"
      heading={
        <>
          <StatusIcon kind="needs-you" />
          {title}
        </>
      }
    >
      {request.kind === 'approval' && <ApprovalRequest approval={request} form={form} />}
      {request.kind === 'question' && <QuestionRequest {...request} form={form} sessionId={sessionId} />}
      {request.kind === 'plan' && <PlanRequest {...request} form={form} sessionId={sessionId} />}
      {elsewhere && (
        <p className={styles.note} data-read-only>
          Answer it in the Coppice process that runs this session.
        </p>
      )}
    </CardFrame>
  );
}

const TITLES = { question: 'Has a question', plan: 'Proposes a plan' };

/** Control and direction characters could make a command read as another, so they are spelled out. */
function spelledOut(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`);
}

function ApprovalRequest({ approval, form }: { approval: Approval; form: RequestForm }): ReactNode {
  const { subject, reason, diffs = [], always } = approval;
  const [editing, setEditing] = useState(false);
  return (
    <>
      {diffs[0]?.path !== subject && <pre className={styles.subject}>{spelledOut(subject)}</pre>}
      {diffs.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
        <section aria-label="Proposed changes" tabIndex={0} className={styles.diffs}>
          {diffs.map((diff) => (
            <Diff key={diff.path} diff={diff} />
          ))}
        </section>
      )}
      {reason && <p className={styles.note}>{reason}</p>}
      {editing && always ? (
        <OfferedRules offered={always.rules} onAnswer={form.answer} onCancel={() => setEditing(false)} />
      ) : (
        <ActionsWithRefusal form={form} refusal="Deny" placeholder="Why, or what to do instead (optional)">
          <Button variant="primary" onPress={() => form.answer({ kind: 'allow' })}>
            Allow
          </Button>
          {always && (
            <Button className={styles.option} onPress={() => form.answer({ kind: 'allow', always: true })}>
              <span>
                Always allow <code>{spelledOut(always.label)}</code>
              </span>
            </Button>
          )}
          {always?.rules.length ? (
            <IconButton icon={Pencil} variant="secondary" label="Edit the rule" onPress={() => setEditing(true)} />
          ) : null}
        </ActionsWithRefusal>
      )}
    </>
  );
}

type QuestionProps = Extract<RequestBody, { kind: 'question' }> & { form: RequestForm; sessionId?: string };

function QuestionRequest({ question, options, form, sessionId }: QuestionProps): ReactNode {
  const text = form.reply?.trim() ?? '';
  return (
    <>
      <Markdown text={question} sessionId={sessionId} />
      {options.length > 0 && (
        <div className={styles.options}>
          {[...new Set(options)].map((option) => (
            <Button key={option} className={styles.option} onPress={() => form.answer({ kind: 'reply', text: option })}>
              {option}
            </Button>
          ))}
        </div>
      )}
      <form
        className={styles.actions}
        onSubmit={(event) => {
          event.preventDefault();
          if (text) form.answer({ kind: 'reply', text });
        }}
      >
        <TextField
          hideLabel
          label="Your answer"
          placeholder={options.length > 0 ? 'Or answer in your own words' : 'Your answer'}
          className={styles.field}
          value={form.reply ?? ''}
          onChange={(reply) => form.change({ reply })}
        />
        <Button type="submit" variant="primary" isDisabled={!text}>
          Answer
        </Button>
        <Button variant="ghost" onPress={() => form.answer({ kind: 'deny' })}>
          Decline
        </Button>
      </form>
    </>
  );
}
