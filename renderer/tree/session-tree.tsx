import { type KeyboardEvent, type ReactNode, useCallback, useEffect, useRef, useState } from 'react';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import { attempt } from '../state/act.ts';
import { pathOf } from '../state/session-index.ts';
import { getSession, useSessions, useSessionValue } from '../state/sessions.ts';
import { focusComposer, focusedSessionId, openOverlay, useView } from '../state/view.ts';
import { deleteSession } from '../steering/housekeeping.ts';
import { setExpanded } from './expansion.ts';
import { moveFor } from './keys.ts';
import { type MenuTarget, RowMenu } from './row-menu.tsx';
import type { Row } from './rows.ts';
import { PointerInTree } from './session-label.tsx';
import styles from './tree.module.css';
import { activateRow, rowElementId, TreeRow } from './tree-row.tsx';

export const TREE_ID = 'session-tree';

/** The focus stays on the tree and a cursor marks the row, since a virtualised row may leave the page at any time. */
export function SessionTree({ rows }: { rows: Row[] }): ReactNode {
  const list = useRef<VirtualizerHandle>(null);
  const [cursorKey, setCursorKey] = useState<string>();
  const [menu, setMenu] = useState<MenuTarget>();
  const [pointed, setPointed] = useState(false);
  const openId = useSessionValue(useView(focusedSessionId), ({ id }) => id);
  const position = Math.max(
    0,
    rows.findIndex(({ key }) => key === cursorKey),
  );
  const cursor = rows[position];
  const cursorFound = cursor?.key === cursorKey;

  useEffect(() => {
    const session = getSession(openId);
    if (!session) return;
    setExpanded([session.project, ...pathOf(useSessions.getState(), session.parentId).map(({ id }) => id)], true);
    setCursorKey(session.id);
  }, [openId]);

  // `position` is no dependency: rows that come and go above the cursor must not scroll the tree.
  useEffect(() => {
    if (cursorFound) list.current?.scrollToIndex(position, { align: 'nearest' });
  }, [cursorKey, cursorFound]);

  const openMenu = useCallback((row: Row, at: MenuTarget['at']) => setMenu({ row, at }), []);

  function onKeyDown(event: KeyboardEvent): void {
    if (!cursor || event.target !== event.currentTarget) return;
    const move = moveFor(event.key, rows, position);
    const session = getSession(cursor.key);
    const editable = session !== undefined && !session.elsewhere;
    if (move && 'to' in move) setCursorKey(rows[move.to]?.key);
    else if (move) setExpanded([cursor.key], move.expand);
    else if (event.key === 'Enter' || event.key === ' ') {
      activateRow(cursor, event.altKey);
      if (event.key === 'Enter' && cursor.kind !== 'archive') focusComposer();
    } else if (event.key === 'F2' && editable) openOverlay('rename', session.id);
    else if (event.key === 'Delete' && editable) void attempt(() => deleteSession(session));
    else if (event.key === 'ContextMenu' || (event.key === 'F10' && event.shiftKey)) {
      const box = document.getElementById(rowElementId(cursor))?.getBoundingClientRect();
      if (box) openMenu(cursor, { x: box.left + 32, y: box.bottom });
    } else return;
    event.preventDefault();
  }

  return (
    <PointerInTree value={pointed || menu !== undefined}>
      <div
        id={TREE_ID}
        role="tree"
        aria-label="Sessions"
        aria-activedescendant={cursor && rowElementId(cursor)}
        tabIndex={0}
        className={styles.tree}
        onKeyDown={onKeyDown}
        onPointerEnter={() => setPointed(true)}
        onPointerLeave={() => setPointed(false)}
      >
        <Virtualizer ref={list} data={rows} keepMounted={cursor && [position]} bufferSize={400}>
          {(row) => (
            <TreeRow key={row.key} row={row} isCursor={row === cursor} onCursor={setCursorKey} onMenu={openMenu} />
          )}
        </Virtualizer>
      </div>
      {menu && <RowMenu {...menu} onClose={() => setMenu(undefined)} />}
    </PointerInTree>
  );
}
