import { type ReactNode, useState } from 'react';
import { pathOf } from '../state/session-index.ts';
import { useSessions, useSessionValue } from '../state/sessions.ts';
import { closeOverlay, focusComposer, openSession, useView } from '../state/view.ts';
import { baseName } from '../ui/format.ts';
import { Picker, PickerRow } from '../ui/picker.tsx';
import { StatusIcon } from '../ui/status-icon.tsx';
import { shownState } from '../ui/status-words.ts';

interface Choice {
  id: string;
  title: string;
  /** The project and the ancestors. */
  place: string;
}

/** The most recently active first. Taken once, so that the rows hold still while agents work. */
function choices(): Choice[] {
  const index = useSessions.getState();
  return [...index.byId.values()]
    .sort((a, b) => b.updatedAt - a.updatedAt)
    .map(({ id, title, project, parentId }) => ({
      id,
      title,
      place: [baseName(project), ...pathOf(index, parentId).map((ancestor) => ancestor.title)].join(' › '),
    }));
}

const textOf = ({ title, place }: Choice): string => `${title} ${place}`;

function ChoiceRow({ id, title, place }: Choice): ReactNode {
  const kind = useSessionValue(id, shownState);
  return (
    <PickerRow icon={kind && <StatusIcon kind={kind} />} hint={<span className="truncate">{place}</span>}>
      {title}
    </PickerRow>
  );
}

export function SessionPicker({ argument }: { argument?: string }): ReactNode {
  const beside = argument === 'beside';
  const [items] = useState(() => choices().filter(({ id }) => !beside || id !== useView.getState().sessionId));
  const label = beside ? 'Open beside' : 'Go to session';
  function pick({ id }: Choice): void {
    openSession(id, { beside });
    focusComposer();
  }
  return (
    <Picker
      label={label}
      placeholder={`${label}…`}
      items={items}
      keyOf={({ id }) => id}
      textOf={textOf}
      empty="No session matches."
      onPick={pick}
      onClose={closeOverlay}
    >
      {(choice) => <ChoiceRow {...choice} />}
    </Picker>
  );
}
