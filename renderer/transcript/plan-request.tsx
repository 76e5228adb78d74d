import { type ReactNode, useState } from 'react';
import type { RequestBody } from '#shared/requests.ts';
import { MODES } from '../composer/mode-picker.tsx';
import { useSandboxProblem } from '../sandbox/unavailable.tsx';
import { RunAsTasks } from '../tasks/run-plan.tsx';
import { Button } from '../ui/button.tsx';
import { Select } from '../ui/select.tsx';
import { TextArea } from '../ui/text-field.tsx';
import { PlanView } from './plan-view.tsx';
import { ActionsWithRefusal } from './refusal.tsx';
import type { PlanText, RequestForm } from './request-form.ts';

/** An item's further lines are indented, so that it is still one item when it is read back. */
function writeList(items: string[]): string {
  return items.map((item) => item.replaceAll('\n', '\n  ')).join('\n');
}

function readList(text: string): string[] {
  return text
    .split(/\n(?! {2})/)
    .map((item) => item.replaceAll('\n  ', '\n').trim())
    .filter(Boolean);
}

type Props = Extract<RequestBody, { kind: 'plan' }> & { form: RequestForm; sessionId?: string };

export function PlanRequest({ plan, workIn, form, sessionId }: Props): ReactNode {
  const [mode, setMode] = useState(workIn);
  const unconfinable = useSandboxProblem();
  const modes = MODES.filter(({ value }) => value !== 'sandbox' || !unconfinable);
  const text = form.plan;
  const chosen = text
    ? { summary: text.summary.trim(), steps: readList(text.steps), risks: readList(text.risks) }
    : plan;
  const edit = (): void =>
    form.change({ plan: { summary: plan.summary, steps: writeList(plan.steps), risks: writeList(plan.risks) } });
  return (
    <>
      {text ? (
        <PlanEditor text={text} onChange={(edited) => form.change({ plan: edited })} />
      ) : (
        <PlanView plan={plan} sessionId={sessionId} />
      )}
      <ActionsWithRefusal form={form} refusal="Send back" placeholder="What should change?">
        <Button
          variant="primary"
          isDisabled={text !== undefined && chosen.steps.length === 0}
          onPress={() => form.answer({ kind: 'accept', plan: chosen, mode })}
        >
          Accept plan
        </Button>
        {mode && <Select inlineLabel label="Then work in" options={modes} value={mode} onChange={setMode} />}
        <RunAsTasks
          plan={chosen}
          sessionId={sessionId}
          mode={mode}
          onQueued={() => form.answer({ kind: 'accept', plan: chosen, queued: true })}
        />
        <Button onPress={text ? () => form.change({ plan: undefined }) : edit}>
          {text ? 'Discard edits' : 'Edit'}
        </Button>
      </ActionsWithRefusal>
    </>
  );
}

function PlanEditor({ text, onChange }: { text: PlanText; onChange(text: PlanText): void }): ReactNode {
  return (
    <>
      <TextArea label="Summary" rows={1} value={text.summary} onChange={(summary) => onChange({ ...text, summary })} />
      <TextArea
        label="Steps, one a line"
        error={text.steps.trim() ? undefined : 'A plan needs at least one step.'}
        value={text.steps}
        onChange={(steps) => onChange({ ...text, steps })}
      />
      <TextArea
        label="Risks, one a line"
        rows={1}
        value={text.risks}
        onChange={(risks) => onChange({ ...text, risks })}
      />
    </>
  );
}
