import { Inbox } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef } from 'react';
import { Kbd } from '../ui/kbd.tsx';
import { Column, TitleBar } from '../ui/page.tsx';
import { dropSecondClick } from '../ui/second-click.ts';
import { EmptyState } from '../ui/states.tsx';
import { cards, focusedCard, LIST_ID, moveFocus } from './card-focus.ts';
import styles from './inbox.module.css';
import { NeedCard } from './need-card.tsx';
import { useNeeds } from './use-needs.ts';

const STEPS: Record<string, 1 | -1> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

export function InboxPage(): ReactNode {
  const needs = useNeeds();
  /** The card in which the person last pressed a key. */
  const answered = useRef<{ card: HTMLElement; position: number }>(undefined);

  // The focus goes on only from a card that the person has touched: one that lapses by itself must not hand their next key to another.
  useLayoutEffect(() => {
    if (!answered.current || answered.current.card.isConnected) return;
    const all = cards();
    if (document.activeElement === document.body) (all[answered.current.position] ?? all.at(-1))?.focus();
    answered.current = undefined;
  });

  function onKeyDown(event: KeyboardEvent): void {
    const position = focusedCard();
    const card = cards()[position];
    const step = event.target === card ? STEPS[event.key] : undefined;
    answered.current = card && !step ? { card, position } : undefined;
    if (!step) return;
    event.preventDefault();
    moveFocus(step);
  }

  return (
    <>
      <TitleBar title="Needs you">
        {needs.length > 0 && (
          <span className={styles.next}>
            Longest waiting first <Kbd shortcut="Mod+J" />
          </span>
        )}
      </TitleBar>
      {needs.length === 0 ? (
        <EmptyState icon={Inbox} title="Nothing needs you">
          Approvals, questions, plans and failures from every agent in every project gather here.
        </EmptyState>
      ) : (
        <Column>
          <div id={LIST_ID} className={styles.list} onKeyDownCapture={onKeyDown} onClickCapture={dropSecondClick}>
            {needs.map((need) => (
              <NeedCard key={need.key} need={need} />
            ))}
          </div>
        </Column>
      )}
    </>
  );
}
