import { type ReactNode, useState } from 'react';
import type { Device, DevicesView, Sharing } from '#shared/api/devices.ts';
import type { Output } from '#shared/api/index.ts';
import { Line, Section } from '../settings/rows.tsx';
import { SavingField } from '../settings/saving-field.tsx';
import settings from '../settings/settings.module.css';
import { act, attempt } from '../state/act.ts';
import { call } from '../state/bridge.ts';
import { useCall } from '../state/query.ts';
import { Button } from '../ui/button.tsx';
import { confirm } from '../ui/confirm.tsx';
import { formatTime } from '../ui/format.ts';
import { Loaded } from '../ui/states.tsx';
import { Switch } from '../ui/toggle.tsx';
import { Invitation } from './invitation.tsx';

function Server({ sharing, address }: { sharing: Sharing; address?: string }): ReactNode {
  const on = address !== undefined;
  const share = (change: Partial<Sharing> & { on?: boolean }): Promise<void> =>
    call('devices.share', { ...sharing, on, ...change });
  return (
    <Section title="Server" description="It listens on this machine’s loopback alone, and only while Coppice runs.">
      <Line label="Serve Coppice to paired browsers" description={address && `At ${address}`}>
        <Switch
          aria-label="Serve Coppice to paired browsers"
          isSelected={on}
          onChange={(on) => attempt(() => share({ on }))}
        />
      </Line>
      <Line label="Port">
        <SavingField
          label="Port"
          className={settings.number}
          value={`${sharing.port}`}
          onSave={(text) => share({ port: Number(text) })}
        />
      </Line>
      <Line
        stacked
        label="Public address"
        description={`To reach it from a phone, run “tailscale serve --bg ${sharing.port || 'PORT'}” and enter the address that it prints.`}
      >
        <SavingField
          mono
          label="Public address"
          placeholder="For example: https://laptop.example.ts.net"
          value={sharing.url ?? ''}
          onSave={(text) => share({ url: text.trim() || undefined })}
        />
      </Line>
    </Section>
  );
}

async function revoke({ id, name }: Device): Promise<void> {
  const body = `${name} is cut off at once, and needs a new link to come back.`;
  if (await confirm({ title: 'Revoke this device?', body, action: 'Revoke', danger: true }))
    await act('devices.revoke', { id });
}

function Paired({ devices, address }: DevicesView): ReactNode {
  const [invited, setInvited] = useState<Output<'devices.invite'> & { newest?: string }>();
  const newest = devices.at(-1)?.id;
  const invite = (): unknown => attempt(async () => setInvited({ ...(await call('devices.invite', {})), newest }));
  const isOpen = invited && address && invited.link.startsWith(address) && invited.newest === newest;
  return (
    <Section
      title="Paired devices"
      description="A paired browser can do all that you can do here, including running commands."
      action={
        <Button size="small" isDisabled={!address} onPress={invite}>
          Pair a device
        </Button>
      }
    >
      {isOpen && <Invitation {...invited} />}
      {devices.length === 0 && !isOpen && <p className={settings.empty}>None yet.</p>}
      {devices.map((device) => (
        <Line
          key={device.id}
          label={device.name}
          badge={device.own ? 'This device' : device.online ? 'Connected' : undefined}
          description={`Paired ${formatTime(device.pairedAt)}`}
        >
          <Button size="small" onPress={() => revoke(device)}>
            Revoke…
          </Button>
        </Line>
      ))}
    </Section>
  );
}

export function DevicesPage(): ReactNode {
  return (
    <Loaded query={useCall('devices.list', {}, { staleTime: 0 })}>
      {(view) => (
        <>
          {view.sharing && <Server sharing={view.sharing} address={view.address} />}
          <Paired {...view} />
        </>
      )}
    </Loaded>
  );
}
