import { Search } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useId, useMemo, useRef, useState } from 'react';
import { Dialog, Modal, ModalOverlay } from 'react-aria-components';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import { filterByWords } from './filter.ts';
import styles from './picker.module.css';

interface PickerProps<Item> {
  /** The dialog's accessible name. */
  label: string;
  placeholder: string;
  items: readonly Item[];
  keyOf(item: Item): string | number;
  /** What typing is matched against. Without it, the caller filters, in answer to `onQuery`. */
  textOf?(item: Item): string;
  onQuery?(query: string): void;
  /** Shown when no item is. */
  empty?: ReactNode;
  /** Called after `onClose`. */
  onPick(item: Item): void;
  onClose(): void;
  children(item: Item): ReactNode;
}

const MOVES: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 };

/** A filter-as-you-type dialog over any number of items, open for as long as it is mounted. */
export function Picker<Item>(props: PickerProps<Item>): ReactNode {
  const { label, placeholder, items, keyOf, textOf, onQuery, empty = 'Nothing matches.', onPick, onClose } = props;
  const id = useId();
  const list = useRef<VirtualizerHandle>(null);
  const [query, setQuery] = useState('');
  const [position, setPosition] = useState(0);
  const shown = useMemo(() => (textOf ? filterByWords(items, query, textOf) : items), [items, query, textOf]);
  const active = Math.min(position, shown.length - 1);

  function pick(item: Item | undefined): void {
    if (item === undefined) return;
    onClose();
    onPick(item);
  }

  function type(text: string): void {
    setQuery(text);
    setPosition(0);
    list.current?.scrollTo(0);
    onQuery?.(text);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const move = MOVES[event.key];
    if (event.nativeEvent.isComposing || (move === undefined && event.key !== 'Enter')) return;
    event.preventDefault();
    if (move === undefined) pick(shown[active]);
    else if (shown.length > 0) {
      const wrapped = (active + move + shown.length) % shown.length;
      const next = Math.abs(move) === 1 ? wrapped : Math.max(0, Math.min(shown.length - 1, active + move));
      setPosition(next);
      list.current?.scrollToIndex(next, { align: 'nearest' });
    }
  }

  return (
    <ModalOverlay isOpen isDismissable onOpenChange={onClose} className={styles.backdrop}>
      <Modal className={styles.modal}>
        <Dialog aria-label={label} className={styles.dialog}>
          <div className={styles.search}>
            <Search size={15} />
            <input
              autoFocus
              role="combobox"
              aria-label={placeholder}
              aria-expanded={active >= 0}
              aria-controls={id}
              aria-activedescendant={active >= 0 ? `${id}-${active}` : undefined}
              placeholder={placeholder}
              spellCheck={false}
              value={query}
              onChange={(event) => type(event.target.value)}
              onKeyDown={onKeyDown}
            />
          </div>
          {active < 0 ? (
            <div role="status" className={styles.empty}>
              {empty}
            </div>
          ) : (
            <div
              id={id}
              role="listbox"
              aria-label={label}
              tabIndex={-1}
              className={styles.list}
              onMouseDown={(event) => event.preventDefault()}
            >
              <Virtualizer ref={list} data={shown} keepMounted={[active]}>
                {(item, index) => (
                  // biome-ignore lint/a11y/useKeyWithClickEvents: the focus stays in the input, which takes the keys.
                  <div
                    key={keyOf(item)}
                    id={`${id}-${index}`}
                    role="option"
                    tabIndex={-1}
                    aria-selected={index === active}
                    className={styles.option}
                    onMouseMove={() => setPosition(index)}
                    onClick={() => pick(item)}
                  >
                    {props.children(item)}
                  </div>
                )}
              </Virtualizer>
            </div>
          )}
        </Dialog>
      </Modal>
    </ModalOverlay>
  );
}

interface PickerRowProps {
  icon?: ReactNode;
  /** At the far end: an age or a shortcut. */
  hint?: ReactNode;
  children: ReactNode;
}

export function PickerRow({ icon, hint, children }: PickerRowProps): ReactNode {
  return (
    <div className={styles.row}>
      {icon}
      <span className="truncate">{children}</span>
      {hint && <span className={styles.hint}>{hint}</span>}
    </div>
  );
}
