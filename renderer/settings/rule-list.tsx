import { Pencil, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Rule } from '#shared/rules.ts';
import { attempt } from '../state/act.ts';
import { Badge, type Tone } from '../ui/badge.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { Segmented } from '../ui/segmented.tsx';
import { TextField } from '../ui/text-field.tsx';
import { Section } from './rows.tsx';
import styles from './settings.module.css';

const FIELDS = [
  { key: 'command', label: 'Command starts with', example: 'npm test' },
  { key: 'path', label: 'Path', example: 'src/**' },
  { key: 'tool', label: 'Tool', example: 'write_file' },
  { key: 'agent', label: 'Agent', example: 'general' },
  { key: 'host', label: 'Host', example: 'example.com' },
] as const;

const ACTIONS = [
  { value: 'allow', label: 'Allow' },
  { value: 'ask', label: 'Ask' },
  { value: 'deny', label: 'Deny' },
] as const;

const TONES: Record<Rule['action'], Tone> = { allow: 'success', ask: 'neutral', deny: 'danger' };

interface RuleListProps {
  title: string;
  description: string;
  empty: string;
  rules: readonly Rule[];
  allowOnly?: boolean;
  /** Without `old` it adds; without `next` it removes. */
  onReplace(old: Rule | undefined, next: Rule | undefined): Promise<void>;
}

export function RuleList({ title, description, empty, rules, allowOnly, onReplace }: RuleListProps): ReactNode {
  const [editing, setEditing] = useState<{ rule?: Rule }>();
  const add = (
    <Button size="small" icon={Plus} onPress={() => setEditing({})}>
      Add rule
    </Button>
  );
  return (
    <Section title={title} description={description} action={add}>
      {rules.length === 0 && <p className={styles.empty}>{empty}</p>}
      {rules.map((rule, index) => {
        const named = FIELDS.filter(({ key }) => rule[key]);
        const name = `${rule.action} ${named.map(({ key }) => rule[key]).join(' ') || 'everything'}`;
        return (
          <div key={index} className={styles.rule}>
            <span className={styles.action}>
              <Badge tone={TONES[rule.action]}>{rule.action}</Badge>
            </span>
            <span className={styles.matches}>
              {named.length === 0 && 'every call'}
              {named.map(({ key }) => (
                <span key={key}>
                  {key} <code>{rule[key]}</code>
                </span>
              ))}
            </span>
            <IconButton icon={Pencil} size="small" label={`Edit: ${name}`} onPress={() => setEditing({ rule })} />
            <IconButton
              icon={Trash2}
              size="small"
              label={`Remove: ${name}`}
              onPress={() => attempt(() => onReplace(rule, undefined))}
            />
          </div>
        );
      })}
      {editing && (
        <RuleDialog
          rule={editing.rule}
          allowOnly={allowOnly}
          onSave={(next) => onReplace(editing.rule, next)}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Section>
  );
}

interface RuleDialogProps {
  rule?: Rule;
  allowOnly?: boolean;
  onSave(rule: Rule): Promise<void>;
  onClose(): void;
}

function RuleDialog({ rule, allowOnly, onSave, onClose }: RuleDialogProps): ReactNode {
  const [draft, setDraft] = useState<Rule>(rule ?? { action: allowOnly ? 'allow' : 'ask' });
  const filled = FIELDS.filter(({ key }) => draft[key]?.trim());

  function submit(): Promise<void> {
    const next: Rule = { action: draft.action };
    for (const { key } of filled) next[key] = draft[key]?.trim();
    return onSave(next);
  }

  return (
    <FormDialog
      title={rule ? 'Edit rule' : 'Add rule'}
      action="Save"
      isValid={filled.length > 0}
      onSubmit={submit}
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
    </FormDialog>
  );
}
