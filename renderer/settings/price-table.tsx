import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ModelChoice } from '#shared/api/models.ts';
import { Fault, messageOf } from '#shared/errors.ts';
import type { ProviderSettings } from '#shared/settings.ts';
import { IconButton } from '../ui/button.tsx';
import { TextField } from '../ui/text-field.tsx';
import { ModelMenu } from './model-menu.tsx';
import { parseAmount } from './parse-amount.ts';
import styles from './settings.module.css';

const COLUMNS = [
  { key: 'context', label: 'Context' },
  { key: 'input', label: 'Input' },
  { key: 'cached', label: 'Cache read' },
  { key: 'cacheWrite', label: 'Cache write' },
  { key: 'output', label: 'Output' },
] as const;

/** One model as it is being typed. */
type PriceRow = Record<'id' | (typeof COLUMNS)[number]['key'], string>;

export function rowsOf(models: ProviderSettings['models'] = {}): PriceRow[] {
  return Object.entries(models).map(([id, { context, price }]) => ({
    id,
    context: String(context ?? ''),
    input: String(price?.input ?? ''),
    cached: String(price?.cached ?? ''),
    cacheWrite: String(price?.cacheWrite ?? ''),
    output: String(price?.output ?? ''),
  }));
}

/** Throws a `Fault` that names the model whose row cannot be used. */
export function modelsOf(rows: PriceRow[]): ProviderSettings['models'] {
  const entries = rows.map((row) => {
    try {
      const [input, cached, cacheWrite, output] = [row.input, row.cached, row.cacheWrite, row.output].map((text) =>
        parseAmount(text, { fractional: true, zero: true }),
      );
      const price = input === undefined || output === undefined ? undefined : { input, output, cached, cacheWrite };
      if (!price && (input ?? cached ?? cacheWrite ?? output) !== undefined)
        throw new Fault('A price needs both input and output.');
      return [row.id, { context: parseAmount(row.context), price }] as const;
    } catch (error) {
      throw new Fault(`${row.id}: ${messageOf(error)}`, 'usage');
    }
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

interface PriceTableProps {
  rows: PriceRow[];
  listed: readonly ModelChoice[];
  onChange(rows: PriceRow[]): void;
  /** The person wants to see the endpoint's models. */
  onBrowse(): void;
}

export function PriceTable({ rows, listed, onChange, onBrowse }: PriceTableProps): ReactNode {
  const has = (id: string): boolean => rows.some((row) => row.id === id);
  return (
    <div className={styles.prices}>
      <div className={styles.heading}>
        <div>
          <h4>Context and prices</h4>
          <p className={styles.note}>For models that Coppice does not know. Dollars for a million tokens.</p>
        </div>
        <ModelMenu
          size="small"
          purpose="judge"
          label="Context and prices"
          text="Add model"
          value={undefined}
          models={listed.filter(({ id }) => !has(id))}
          onOpenChange={(open) => open && onBrowse()}
          onChange={(id) => id && !has(id) && onChange([...rows, ...rowsOf({ [id]: {} })])}
        />
      </div>
      {rows.length > 0 && (
        <div aria-hidden className={styles.price}>
          {[{ label: 'Model' }, ...COLUMNS].map(({ label }) => (
            <span key={label} className={styles.note}>
              {label}
            </span>
          ))}
        </div>
      )}
      {rows.map((row) => (
        <div key={row.id} className={styles.price}>
          <code className="truncate" title={row.id}>
            {row.id}
          </code>
          {COLUMNS.map(({ key, label }) => (
            <TextField
              key={key}
              hideLabel
              label={`${label} of ${row.id}`}
              value={row[key]}
              onChange={(text) => onChange(rows.map((one) => (one === row ? { ...row, [key]: text } : one)))}
            />
          ))}
          <IconButton
            icon={Trash2}
            size="small"
            label={`Remove ${row.id}`}
            onPress={() => onChange(rows.filter((one) => one !== row))}
          />
        </div>
      ))}
    </div>
  );
}
