import { type ReactNode, useState } from 'react';
import type { Answer } from '#shared/requests.ts';
import type { Rule } from '#shared/rules.ts';
import { useCall } from '../state/query.ts';
import { Button } from '../ui/button.tsx';
import { Segmented } from '../ui/segmented.tsx';
import { TextField } from '../ui/text-field.tsx';
import { FIELDS, tidyRule } from './rule-fields.ts';
import styles from './rules.module.css';

const REACH = [
  { value: 'project', label: 'In this project' },
  { value: 'worktrees', label: 'In worktrees' },
  { value: 'tree', label: 'In this tree' },
] as const;

interface Props {
  offered: Rule[];
  onAnswer(answer: Answer): void;
  onCancel(): void;
}

/** The rules that an approval offers, for the person to reword or narrow before they are stored. */
export function OfferedRules({ offered, onAnswer, onCancel }: Props): ReactNode {
  const fields = offered.map((rule) => FIELDS.find(({ key }) => rule[key]) ?? FIELDS[0]);
  const [texts, setTexts] = useState(fields.map(({ key }, at) => offered[at]?.[key] ?? ''));
  const isolated = offered.some(({ worktrees }) => worktrees);
  const [reach, setReach] = useState<(typeof REACH)[number]['value']>(isolated ? 'worktrees' : 'project');
  // What was offered for worktrees alone stays there, unless the person gives it to the whole project.
  const worktrees = reach === 'worktrees' || (reach === 'tree' && isolated);
  const rules = fields.map(({ key }, at) => tidyRule({ ...offered[at], action: 'allow', worktrees, [key]: texts[at] }));
  const problems = useCall('rules.problems', { rules }, { keepPrevious: true }).data;
  const isValid = texts.every((text) => text.trim());
  return (
    <form
      className={styles.offered}
      onSubmit={(event) => {
        event.preventDefault();
        if (isValid) onAnswer({ kind: 'allow', always: true, rules, thisTree: reach === 'tree' });
      }}
    >
      {fields.map(({ label }, at) => (
        <TextField
          key={at}
          mono
          autoFocus={at === 0}
          label={label}
          error={problems?.[at] ? `Never matches. ${problems[at]}` : undefined}
          value={texts[at]}
          onChange={(text) => setTexts(texts.with(at, text))}
        />
      ))}
      <div className={styles.buttons}>
        <Segmented label="Where the rule holds" options={REACH} value={reach} onChange={setReach} />
        <Button type="submit" variant="primary" isDisabled={!isValid}>
          Always allow
        </Button>
        <Button variant="ghost" onPress={onCancel}>
          Cancel
        </Button>
      </div>
    </form>
  );
}
