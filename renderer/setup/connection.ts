import { useRef, useState } from 'react';
import type { ModelChoice } from '#shared/api/models.ts';
import { Fault, messageOf } from '#shared/errors.ts';
import type { ProviderSettings } from '#shared/settings.ts';
import { readHeaders } from '../settings/program-draft.ts';
import { call } from '../state/bridge.ts';
import { confirm } from '../ui/confirm.tsx';

/** A provider as it is being typed. */
export interface Draft {
  name: string;
  baseURL: string;
  key: string;
  /** Set, even if empty, while the key is to come from the environment. */
  keyEnv?: string;
  api?: ProviderSettings['api'];
  /** One `Name: value` a line. */
  headers?: string;
}

export type Trial =
  | { kind: 'untried' }
  | { kind: 'trying' }
  | { kind: 'failed'; cause: string }
  | { kind: 'passed'; models: ModelChoice[] };

export interface Connection {
  draft: Draft;
  trial: Trial;
  edit(change: Partial<Draft>): void;
  /** The only thing here that contacts the address. */
  test(): Promise<void>;
}

export function useConnection(initial: Draft): Connection {
  const [draft, setDraft] = useState(initial);
  const [trial, setTrial] = useState<Trial>({ kind: 'untried' });
  // A slow answer about what was typed before must not vouch for what is there now.
  const turn = useRef(0);

  function edit(change: Partial<Draft>): void {
    turn.current++;
    setDraft((before) => ({ ...before, ...change }));
    setTrial({ kind: 'untried' });
  }

  async function test(): Promise<void> {
    const mine = ++turn.current;
    setTrial({ kind: 'trying' });
    const outcome = await tryDraft(draft);
    if (turn.current === mine) setTrial(outcome);
  }

  return { draft, trial, edit, test };
}

async function tryDraft(draft: Draft): Promise<Trial> {
  try {
    const models = await call('models.test', { name: draft.name, provider: endpointOf(draft), key: keyOf(draft) });
    return { kind: 'passed', models };
  } catch (error) {
    return { kind: 'failed', cause: messageOf(error) };
  }
}

function endpointOf({
  baseURL,
  keyEnv,
  api,
  headers = '',
}: Draft): Pick<ProviderSettings, 'baseURL' | 'apiKeyEnv' | 'api' | 'headers'> {
  const address = baseURL.trim();
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    throw new Fault('Enter an address that starts with http:// or https://.', 'usage');
  }
  const { pairs, mistake } = readHeaders(headers);
  if (mistake) throw new Fault(`Headers: ${mistake}`, 'usage');
  return { baseURL: address, api, apiKeyEnv: keyEnv?.trim() || undefined, headers: headers.trim() ? pairs : undefined };
}

function keyOf({ key, keyEnv }: Draft): string | undefined {
  return (keyEnv === undefined && key.trim()) || undefined;
}

/** Saves the address and key over `base`. Resolves to false, with nothing saved, if the person backs out. */
export async function saveConnection(draft: Draft, project?: string, base?: ProviderSettings): Promise<boolean> {
  const [endpoint, key] = [endpointOf(draft), keyOf(draft)];
  const exposed = key !== undefined && !(await call('settings.keys', {})).encrypted;
  if (exposed && !(await confirmUnencrypted())) return false;
  // The round trip drops what is undefined, which JSON cannot carry.
  const value = JSON.parse(JSON.stringify({ ...base, ...endpoint }));
  await call('settings.set', { project, path: ['providers', draft.name], value });
  if (key || endpoint.apiKeyEnv)
    await call('settings.saveKey', { provider: draft.name, key, allowUnencrypted: exposed });
  return true;
}

function confirmUnencrypted(): Promise<boolean> {
  return confirm({
    title: 'Save the key unencrypted?',
    body: 'This system has no keyring, so the key would be kept as plain text, in a file that any program of yours can read. To avoid that, cancel and choose “Use an environment variable”.',
    action: 'Save unencrypted',
    danger: true,
  });
}
