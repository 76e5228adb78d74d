import { type KeyboardEvent, type ReactNode, useEffect, useId, useLayoutEffect, useRef, useState } from 'react';
import { isTouchOnly } from '../ui/screen.ts';
import styles from './composer.module.css';
import { attach, changeDraft, useDraft } from './drafts.ts';
import { type History, useRecall } from './history.ts';
import { type Suggestion, SuggestionList, type SuggestionSources, useSuggestions } from './suggestions.tsx';
import { complete, triggerAt } from './trigger.ts';

export interface MessageFieldProps extends SuggestionSources {
  draftKey: string;
  placeholder: string;
  history: History;
  onSubmit(): void;
}

/** Some input methods mark the Enter that ends a composition only by this code. */
const COMPOSING_KEY_CODE = 229;

export function MessageField({ draftKey, placeholder, history, onSubmit, ...sources }: MessageFieldProps): ReactNode {
  const { text, wantsFocus } = useDraft(draftKey, (draft) => draft);
  const field = useRef<HTMLTextAreaElement>(null);
  const listId = useId();
  const recall = useRecall(draftKey, history);
  /** Suggestions answer typing only: not a recalled prompt, a restored draft or a moved caret. */
  const [typed, setTyped] = useState<{ text: string; caret: number; position: number }>();
  const trigger = typed?.text === text ? triggerAt(text, typed.caret) : undefined;
  const suggestions = useSuggestions(trigger, sources);
  const active = Math.min(typed?.position ?? 0, suggestions.length - 1);
  const chosen = suggestions[active];

  const nextCaret = useRef<number>(undefined);
  useLayoutEffect(() => {
    if (nextCaret.current !== undefined) field.current?.setSelectionRange(nextCaret.current, nextCaret.current);
    nextCaret.current = undefined;
  });
  useEffect(() => {
    if (!wantsFocus) return;
    changeDraft(draftKey, { wantsFocus: false });
    if (isTouchOnly()) return;
    field.current?.focus();
    field.current?.setSelectionRange(text.length, text.length);
  }, [wantsFocus, draftKey, text.length]);

  function pick({ value }: Suggestion): void {
    if (!trigger) return;
    const completed = complete(text, trigger, value);
    nextCaret.current = completed.caret;
    changeDraft(draftKey, { text: completed.text });
  }

  /** Whether the key was the composer's. */
  function takeKey({ key, shiftKey, currentTarget }: KeyboardEvent<HTMLTextAreaElement>): boolean {
    if (shiftKey || (key === 'Enter' && isTouchOnly())) return false;
    const by = key === 'ArrowUp' ? 1 : key === 'ArrowDown' ? -1 : 0;
    if (chosen && typed && by)
      setTyped({ ...typed, position: (active - by + suggestions.length) % suggestions.length });
    else if (chosen && key === 'Escape') setTyped(undefined);
    else if (chosen && (key === 'Tab' || (key === 'Enter' && chosen.value !== trigger?.query))) pick(chosen);
    else if (key === 'Enter') onSubmit();
    else if (by === 1) return !text.slice(0, currentTarget.selectionStart).includes('\n') && recall(by);
    else return by === -1 && !text.includes('\n', currentTarget.selectionEnd) && recall(by);
    return true;
  }

  return (
    <>
      {trigger && chosen && (
        <SuggestionList id={listId} kind={trigger.kind} suggestions={suggestions} active={active} onPick={pick} />
      )}
      <textarea
        ref={field}
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={chosen && listId}
        aria-activedescendant={chosen && `${listId}-${active}`}
        className={styles.field}
        placeholder={placeholder}
        value={text}
        onChange={({ target }) => {
          setTyped({ text: target.value, caret: target.selectionStart, position: 0 });
          changeDraft(draftKey, { text: target.value });
        }}
        onSelect={({ currentTarget }) =>
          setTyped((last) => (last?.caret === currentTarget.selectionStart ? last : undefined))
        }
        onBlur={() => setTyped(undefined)}
        onKeyDown={(event) => {
          if (event.nativeEvent.isComposing || event.keyCode === COMPOSING_KEY_CODE) return;
          if (takeKey(event)) event.preventDefault();
        }}
        onPaste={({ clipboardData }) => {
          // Spreadsheets and editors put a picture of the copied text beside the text, which is what was meant.
          if (clipboardData.types.includes('text/html') && clipboardData.getData('text/plain')) return;
          if (clipboardData.files.length > 0) void attach(draftKey, [...clipboardData.files]);
        }}
      />
    </>
  );
}
