import { Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { attempt } from '../state/act.ts';
import { Badge } from '../ui/badge.tsx';
import { IconButton } from '../ui/button.tsx';
import { formatNumber } from '../ui/format.ts';
import { Segmented } from '../ui/segmented.tsx';
import type { Option } from '../ui/select.tsx';
import { Switch } from '../ui/toggle.tsx';
import { ModelPicker } from './model-picker.tsx';
import { parseAmount } from './parse-amount.ts';
import { SavingField } from './saving-field.tsx';
import { useScope, useSetting } from './scope.tsx';
import styles from './settings.module.css';

interface SectionProps {
  title: string;
  description?: ReactNode;
  action?: ReactNode;
  children: ReactNode;
}

export function Section({ title, description, action, children }: SectionProps): ReactNode {
  return (
    <section aria-label={title} className={styles.section}>
      <div className={styles.heading}>
        <div>
          <h4>{title}</h4>
          {description && <p className={styles.note}>{description}</p>}
        </div>
        {action}
      </div>
      <div className={styles.box}>{children}</div>
    </section>
  );
}

interface RowProps {
  /** Such as `subagents.depth`. */
  setting: string;
  label: string;
  description?: string;
}

interface LineProps extends Omit<RowProps, 'setting'> {
  badge?: string;
  /** The control stands beneath the words. */
  stacked?: boolean;
  children: ReactNode;
}

export function Line({ label, badge, description, stacked, children }: LineProps): ReactNode {
  return (
    <div className={styles.row} data-stacked={stacked}>
      <div className={styles.words}>
        <div className={styles.label}>
          {label}
          {badge && <Badge tone="accent">{badge}</Badge>}
        </div>
        {description && <p className={styles.note}>{description}</p>}
      </div>
      {children}
    </div>
  );
}

function Row({ setting, children, ...line }: RowProps & LineProps): ReactNode {
  const { written, caveat, save } = useSetting(setting);
  return (
    <Line {...line} badge={caveat}>
      {written !== undefined && !line.stacked && (
        <IconButton
          icon={Undo2}
          size="small"
          label={`Reset ${line.label}`}
          onPress={() => attempt(() => save(undefined))}
        />
      )}
      {children}
    </Line>
  );
}

export function NumberRow({ fractional, ...row }: RowProps & { fractional?: boolean }): ReactNode {
  const { written, effective, save } = useSetting(row.setting);
  return (
    <Row {...row}>
      <SavingField
        label={row.label}
        className={styles.number}
        value={typeof written === 'number' ? String(written) : ''}
        placeholder={typeof effective === 'number' ? formatNumber(effective) : 'No cap'}
        onSave={(text) => save(parseAmount(text, { fractional }))}
      />
    </Row>
  );
}

/** With `list`, each line is an item. With `numbers`, one that is all digits is saved as a number. */
export function TextRow({
  list,
  numbers,
  example,
  ...row
}: RowProps & { list?: boolean; numbers?: boolean; example: string }): ReactNode {
  const { written, effective, save } = useSetting(row.setting);
  const textOf = (value: unknown): string => [value ?? []].flat().join('\n');
  const itemOf = (line: string): string | number => (numbers && /^\d+$/.test(line) ? Number(line) : line);
  const linesOf = (text: string): (string | number)[] =>
    text
      .split('\n')
      .flatMap((line) => line.trim() || [])
      .map(itemOf);
  return (
    <Row {...row} stacked>
      <SavingField
        mono
        multiline={list}
        label={row.label}
        value={textOf(written)}
        placeholder={textOf(effective) || `For example: ${example}`}
        onSave={(text) => save(text.trim() === '' ? undefined : list ? linesOf(text) : text.trim())}
      />
    </Row>
  );
}

/** The chosen option's description is the row's. */
export function ChoiceRow({ options, ...row }: RowProps & { options: readonly Option<string>[] }): ReactNode {
  const { written, effective, save } = useSetting(row.setting);
  const value = String(written ?? effective);
  return (
    <Row {...row} description={options.find((option) => option.value === value)?.description}>
      <Segmented label={row.label} options={options} value={value} onChange={(next) => attempt(() => save(next))} />
    </Row>
  );
}

export function SwitchRow(row: RowProps): ReactNode {
  const { written, effective, save } = useSetting(row.setting);
  return (
    <Row {...row}>
      <Switch
        aria-label={row.label}
        isSelected={(written ?? effective) === true}
        onChange={(on) => attempt(() => save(on))}
      />
    </Row>
  );
}

export function ModelRow({
  purpose,
  unset,
  ...row
}: RowProps & { purpose: 'agent' | 'judge'; unset: string }): ReactNode {
  const { written, effective, save } = useSetting(row.setting);
  const { project } = useScope();
  const inherited = typeof effective === 'string' && written === undefined ? effective : undefined;
  return (
    <Row {...row}>
      <ModelPicker
        {...{ project, purpose }}
        variant="secondary"
        size="medium"
        className={styles.model}
        label={row.label}
        unset={project ? (inherited ?? 'As for all projects') : unset}
        value={typeof written === 'string' ? written : undefined}
        onChange={(model) => attempt(() => save(model))}
      />
    </Row>
  );
}
