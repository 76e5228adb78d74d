import type { DailySpending } from '#shared/api/spending.ts';
import { dayOf } from '#shared/days.ts';
import type { EventOf } from '#shared/events.ts';
import type { Session } from '#shared/session.ts';
import { addUsage, hasSpent } from '#shared/usage.ts';
import { ownIdentity } from '../base/process-identity.ts';
import { engineRuns } from './file-locks.ts';
import type { Sqlite } from './sqlite.ts';

const SAME_ROW = 'day = ? AND project = ? AND model = ? AND agent = ?';

/** What the whole home has spent on each day, and what each of its processes has set aside for open requests. */
export class Spending {
  readonly #sql: Sqlite;

  constructor(sql: Sqlite) {
    this.#sql = sql;
  }

  get #self(): string {
    return JSON.stringify(ownIdentity());
  }

  /** Call it in the transaction that commits the event. */
  add(session: Session, { at, usage, model, carried }: EventOf<'usage'>): void {
    if (carried || !hasSpent(usage)) return;
    const key = [dayOf(at), session.project, model ?? session.model ?? '', session.agent];
    const before = this.#sql.value<string>(`SELECT usage FROM spending WHERE ${SAME_ROW}`, ...key);
    const total = before ? addUsage(JSON.parse(before), usage) : usage;
    this.#sql.run('REPLACE INTO spending VALUES (?, ?, ?, ?, ?)', ...key, JSON.stringify(total));
  }

  since(day: string): DailySpending[] {
    return this.#sql
      .all<Omit<DailySpending, 'usage'> & { usage: string }>('SELECT * FROM spending WHERE day >= ?', day)
      .map((row) => ({ ...row, usage: JSON.parse(row.usage) }));
  }

  usdToday(): number {
    return this.#sql.value<number>(`SELECT sum(usage ->> 'usd') FROM spending WHERE day = ?`, dayOf(Date.now())) ?? 0;
  }

  /** Replaces what this process has set aside. */
  reserve(usd: number): void {
    if (usd > 0) this.#sql.run('REPLACE INTO reservations VALUES (?, ?)', this.#self, usd);
    else this.#sql.run('DELETE FROM reservations WHERE owner = ?', this.#self);
  }

  /** What the other processes have set aside. That of a dead one is dropped. */
  reservedElsewhere(): number {
    const rows = this.#sql.all<{ owner: string; usd: number }>(
      'SELECT * FROM reservations WHERE owner != ?',
      this.#self,
    );
    let total = 0;
    for (const { owner, usd } of rows) {
      if (engineRuns(this.#sql, JSON.parse(owner))) total += usd;
      else this.#sql.run('DELETE FROM reservations WHERE owner = ?', owner);
    }
    return total;
  }
}
