import type { Row } from './rows.ts';

export type TreeMove = { to: number } | { expand: boolean };

/** What a navigation key does with the cursor on the row at `position`, as the ARIA tree pattern has it. */
export function moveFor(key: string, rows: Row[], position: number): TreeMove | undefined {
  const row = rows[position];
  const by = (step: number): TreeMove => ({ to: Math.max(0, Math.min(rows.length - 1, position + step)) });
  switch (key) {
    case 'ArrowDown':
      return by(1);
    case 'ArrowUp':
      return by(-1);
    case 'PageDown':
      return by(10);
    case 'PageUp':
      return by(-10);
    case 'Home':
      return by(-rows.length);
    case 'End':
      return by(rows.length);
    case 'ArrowRight':
      return row?.expanded === false ? { expand: true } : by(row?.expanded ? 1 : 0);
    case 'ArrowLeft':
      if (row?.expanded) return { expand: false };
      return row?.parentKey ? { to: rows.findIndex((each) => each.key === row.parentKey) } : by(0);
    default:
      return undefined;
  }
}
