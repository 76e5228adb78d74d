import { Pencil, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Rule } from '#shared/rules.ts';
import { Section } from '../settings/rows.tsx';
import settings from '../settings/settings.module.css';
import { attempt } from '../state/act.ts';
import { useCall } from '../state/query.ts';
import { Badge, type Tone } from '../ui/badge.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { RuleDialog } from './rule-dialog.tsx';
import { FIELDS } from './rule-fields.ts';
import styles from './rules.module.css';

const TONES: Record<Rule['action'], Tone> = { allow: 'success', ask: 'neutral', deny: 'danger' };

interface RuleListProps {
  title: string;
  description: string;
  empty: string;
  /** Where rules are tried, and whose agents they may name. */
  project?: string;
  rules: readonly Rule[];
  allowOnly?: boolean;
  /** Without `old` it adds; without `next` it removes. */
  onReplace(old: Rule | undefined, next: Rule | undefined): Promise<void>;
}

export function RuleList({
  title,
  description,
  empty,
  project,
  rules,
  allowOnly,
  onReplace,
}: RuleListProps): ReactNode {
  const [editing, setEditing] = useState<{ rule?: Rule }>();
  const problems = useCall('rules.problems', { project, rules: [...rules] }).data;
  const add = (
    <Button size="small" icon={Plus} onPress={() => setEditing({})}>
      Add rule
    </Button>
  );
  return (
    <Section title={title} description={description} action={add}>
      {rules.length === 0 && <p className={settings.empty}>{empty}</p>}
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
              {rule.exact && <span>with no further words</span>}
              {rule.worktrees && <span>in worktrees</span>}
              {rule.tree && <span>in one tree</span>}
              {problems?.[index] && <span className={styles.problem}>Never matches. {problems[index]}</span>}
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
          project={project}
          allowOnly={allowOnly}
          onSave={(next) => onReplace(editing.rule, next)}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Section>
  );
}
