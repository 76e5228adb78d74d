import { type ReactNode, useState } from 'react';
import type { RuleTrial, SampleCall } from '#shared/api/rules.ts';
import type { Rule } from '#shared/rules.ts';
import { useCall } from '../state/query.ts';
import { FormDialog } from '../ui/form-dialog.tsx';
import { Segmented } from '../ui/segmented.tsx';
import { type Option, Select } from '../ui/select.tsx';
import { TextField } from '../ui/text-field.tsx';
import { Checkbox } from '../ui/toggle.tsx';
import { FIELDS, namesSomething, tidyRule } from './rule-fields.ts';
import styles from './rules.module.css';

const ACTIONS = [
  { value: 'allow', label: 'Allow' },
  { value: 'ask', label: 'Ask' },
  { value: 'deny', label: 'Deny' },
] as const;

const SAMPLES: Option<SampleCall['kind']>[] = [
  { value: 'command', label: 'Run' },
  { value: 'read', label: 'Read' },
  { value: 'write', label: 'Edit' },
  { value: 'fetch', label: 'Fetch' },
  { value: 'agent', label: 'Start agent' },
  { value: 'tool', label: 'Call tool' },
];

const VERDICTS = { allow: 'goes ahead', ask: 'asks first', deny: 'is refused' };

interface RuleDialogProps {
  rule?: Rule;
  project?: string;
  allowOnly?: boolean;
  onSave(rule: Rule): Promise<void>;
  onClose(): void;
}

export function RuleDialog({ rule, project, allowOnly, onSave, onClose }: RuleDialogProps): ReactNode {
  const [draft, setDraft] = useState<Rule>(rule ?? { action: allowOnly ? 'allow' : 'ask' });
  const next = tidyRule(draft);
  const isValid = namesSomething(next);
  const [problem] = useCall('rules.problems', { project, rules: [next] }, { keepPrevious: true }).data ?? [];
  return (
    <FormDialog
      title={rule ? 'Edit rule' : 'Add rule'}
      action="Save"
      isValid={isValid}
      onSubmit={() => onSave(next)}
      onClose={onClose}
    >
      {!allowOnly && (
        <Segmented
          label="Action"
          options={ACTIONS}
          value={draft.action}
          onChange={(action) => setDraft({ ...draft, action })}
        />
      )}
      <p className={styles.note}>Fill in one field or more. The rule applies to calls that match them all.</p>
      <div className={styles.fields}>
        {FIELDS.map(({ key, label, example }) => (
          <TextField
            key={key}
            mono
            autoFocus={key === 'command'}
            label={label}
            placeholder={`e.g. ${example}`}
            value={draft[key] ?? ''}
            onChange={(text) => setDraft({ ...draft, [key]: text })}
          />
        ))}
      </div>
      <Checkbox isSelected={draft.worktrees ?? false} onChange={(worktrees) => setDraft({ ...draft, worktrees })}>
        Only in worktrees
      </Checkbox>
      <p role="status" className={styles.problem}>
        {problem && `Never matches. ${problem}`}
      </p>
      {project && <Sample project={project} add={isValid ? next : undefined} drop={rule} />}
    </FormDialog>
  );
}

function describeTrial({ action, without, reason = '' }: RuleTrial): string {
  if (without && without !== action) return `With this rule it ${VERDICTS[action]}. Without, it ${VERDICTS[without]}.`;
  return `It ${VERDICTS[action]}${without ? ', with this rule or without' : ''}. ${reason}`;
}

function Sample({ project, add, drop }: { project: string; add?: Rule; drop?: Rule }): ReactNode {
  const [sample, setSample] = useState<SampleCall>({ kind: 'command', text: '' });
  const input = sample.text.trim() ? { project, sample, add, drop } : undefined;
  const { data, error } = useCall('rules.try', input, { keepPrevious: true, staleTime: 0 });
  return (
    <fieldset className={styles.sample}>
      <legend>Try it on a call. Nothing runs.</legend>
      <Select
        hideLabel
        label="Kind of call"
        options={SAMPLES}
        value={sample.kind}
        onChange={(kind) => setSample({ ...sample, kind })}
      />
      <TextField
        mono
        hideLabel
        label="Sample call"
        value={sample.text}
        onChange={(text) => setSample({ ...sample, text })}
      />
      <output className={styles.note}>{input && (error?.message ?? (data && describeTrial(data)))}</output>
    </fieldset>
  );
}
