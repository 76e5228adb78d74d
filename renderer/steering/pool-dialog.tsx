import { type ReactNode, useState } from 'react';
import { Fault } from '#shared/errors.ts';
import { call } from '../state/bridge.ts';
import { refresh, useCall } from '../state/query.ts';
import { closeOverlay, useView } from '../state/view.ts';
import { FormDialog } from '../ui/form-dialog.tsx';
import { TextField } from '../ui/text-field.tsx';

const PATH = ['subagents', 'concurrency'];

/** Writes to the home's settings, and says so if the project's own file overrides them. */
async function setWidth(project: string | undefined, width: number): Promise<void> {
  await call('settings.set', { path: PATH, value: width });
  await refresh('pool.');
  const { concurrency } = (await call('settings.get', { project })).settings.subagents;
  if (concurrency !== width) {
    throw new Fault(
      `Saved, but this project stays at ${concurrency}: its .coppice/config.jsonc sets ${PATH.join('.')}.`,
    );
  }
}

export function PoolDialog(): ReactNode {
  const project = useView((view) => view.project);
  const pool = useCall('pool.state', { project });
  const [typed, setTyped] = useState<string>();
  const text = typed ?? String(pool.data?.width ?? '');
  const isValid = /^[1-9]\d{0,3}$/.test(text.trim());
  return (
    <FormDialog
      title="Pool width"
      action="Set width"
      isValid={isValid}
      onSubmit={() => setWidth(project, Number(text))}
      onClose={closeOverlay}
    >
      <TextField
        label="Subagents that work at once"
        autoFocus
        inputMode="numeric"
        description="A wider pool starts queued agents at once. A narrower one lets those at work finish."
        error={typed && !isValid ? 'Write a whole number from 1 to 9999.' : undefined}
        value={text}
        onChange={setTyped}
        onFocus={({ target }) => target.select()}
      />
    </FormDialog>
  );
}
