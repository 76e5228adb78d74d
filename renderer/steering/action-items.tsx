import { Fragment, type ReactNode, useState } from 'react';
import type { Session } from '#shared/session.ts';
import { shortcutsOf } from '../palette/commands.ts';
import { attempt } from '../state/act.ts';
import { focusedSessionId, useView } from '../state/view.ts';
import { MenuItem, MenuSeparator } from '../ui/menu.tsx';
import { ACTION_GROUPS, isOffered } from './actions.ts';

/** The items are fixed when the menu opens, so that none moves under the pointer as the session's state changes. */
export function ActionItems({ session }: { session: Session }): ReactNode {
  // A shortcut acts on the open session, which need not be this one.
  const isOpen = useView((view) => focusedSessionId(view) === session.id);
  const [groups] = useState(() =>
    ACTION_GROUPS.map((group) => group.filter((action) => isOffered(action, session))).filter(
      ({ length }) => length > 0,
    ),
  );
  return groups.map((group, position) => (
    <Fragment key={group[0]?.id}>
      {position > 0 && <MenuSeparator />}
      {group.map(({ id, title, icon, danger, run }) => (
        <MenuItem
          key={id}
          icon={icon}
          danger={danger}
          shortcut={isOpen ? shortcutsOf({ id })[0] : undefined}
          onAction={() => attempt(() => run(session))}
        >
          {title}
        </MenuItem>
      ))}
    </Fragment>
  ));
}
