import type { Rule } from '#shared/rules.ts';

export type Ruling =
  | { action: 'allow' }
  /** Without `always`, no remembered rule could answer this. */
  | { action: 'ask'; reason: string; always?: { label: string; rule: Rule }[] }
  | { action: 'deny'; reason: string };

export const ALLOW: Ruling = { action: 'allow' };

export function ask(reason: string, always?: { label: string; rule: Omit<Rule, 'action'> }): Ruling {
  if (!always) return { action: 'ask', reason };
  return { action: 'ask', reason, always: [{ label: always.label, rule: { action: 'allow', ...always.rule } }] };
}

export function onlyPlanning(what: string): Ruling {
  return { action: 'deny', reason: `${what} in the mode plan, which is for reading and planning.` };
}

/** A whole is allowed only if every part is. */
export function strictest(rulings: Ruling[]): Ruling {
  const denied = rulings.find(({ action }) => action === 'deny');
  if (denied) return denied;
  const asked = rulings.filter((ruling) => ruling.action === 'ask');
  if (asked.length === 0) return ALLOW;
  const offers = new Map(
    asked.flatMap(({ always = [] }) => always).map((offer) => [JSON.stringify(offer.rule), offer]),
  );
  return {
    action: 'ask',
    reason: [...new Set(asked.map(({ reason }) => reason))].slice(0, 3).join(' '),
    always: asked.every(({ always }) => always) ? [...offers.values()] : undefined,
  };
}
