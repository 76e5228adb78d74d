import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { closeOverlay } from '../state/view.ts';
import { Kbd } from '../ui/kbd.tsx';
import { Picker, PickerRow } from '../ui/picker.tsx';
import { availableCommands, runCommand, shortcutsOf } from './commands.ts';

export function CommandPalette(): ReactNode {
  const [commands] = useState(() => availableCommands().filter(({ id }) => id !== 'palette.open'));
  return (
    <Picker
      label="Commands"
      placeholder="Type a command…"
      items={commands}
      keyOf={({ id }) => id}
      textOf={({ title }) => title}
      empty="No command matches."
      onPick={({ id }) => runCommand(id)}
      onClose={closeOverlay}
    >
      {(command) => {
        const Icon = command.icon ?? ChevronRight;
        const [shortcut] = shortcutsOf(command);
        return (
          <PickerRow icon={<Icon size={15} />} hint={shortcut && <Kbd shortcut={shortcut} />}>
            {command.title}
          </PickerRow>
        );
      }}
    </Picker>
  );
}
