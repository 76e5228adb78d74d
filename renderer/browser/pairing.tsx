import { Link2 } from 'lucide-react';
import { type FormEvent, type ReactNode, useState } from 'react';
import { create } from 'zustand';
import { Fault, messageOf } from '#shared/errors.ts';
import { PAIR_KEY, PAIR_PATH } from '#shared/wire.ts';
import { Button } from '../ui/button.tsx';
import { EmptyState } from '../ui/states.tsx';
import { TextField } from '../ui/text-field.tsx';
import styles from './browser.module.css';
import { useConnection } from './connection.ts';

/** Not a cookie, which every port of the host would be sent, an agent's dev server included. */
const CREDENTIAL = 'coppice.credential';

const useRefusal = create<{ text?: string }>(() => ({}));

function codeIn(link: string): string | undefined {
  return new URLSearchParams(link.trim().split('#')[1]).get(PAIR_KEY) ?? undefined;
}

async function pair(code: string | undefined): Promise<boolean> {
  try {
    if (!code) throw new Fault(`A pairing link ends in #${PAIR_KEY}= and a code.`);
    const response = await fetch(PAIR_PATH, { method: 'POST', body: code });
    if (!response.ok) throw new Fault(await response.text());
    localStorage.setItem(CREDENTIAL, await response.text());
    return true;
  } catch (error) {
    useRefusal.setState({ text: messageOf(error) });
    return false;
  }
}

/** Pairs if the page was opened by a link. Without a credential, the page says that it is unpaired. */
export async function findCredential(): Promise<string | null> {
  // A link that is opened in a tab which shows the page does not load it again.
  window.addEventListener('hashchange', () => codeIn(location.href) && location.reload());
  const code = codeIn(location.href);
  if (code) {
    history.replaceState(null, '', '/');
    await pair(code);
  }
  const credential = localStorage.getItem(CREDENTIAL);
  if (!credential) useConnection.setState({ state: 'unpaired' });
  return credential;
}

/** A link can be pasted too, since an app on a home screen has no address bar. */
export function Unpaired(): ReactNode {
  const [link, setLink] = useState('');
  const refusal = useRefusal(({ text }) => text);

  async function submit(event: FormEvent): Promise<void> {
    event.preventDefault();
    if (await pair(codeIn(link))) location.reload();
  }

  const form = (
    <form className={styles.pairing} onSubmit={submit}>
      <TextField label="Pairing link" value={link} error={refusal} validationBehavior="aria" onChange={setLink} />
      <Button type="submit" variant="primary" isDisabled={!link.trim()}>
        Pair
      </Button>
    </form>
  );
  return (
    <main className={styles.unpaired}>
      <EmptyState icon={Link2} title="This browser is not paired" action={form}>
        Get a link under Settings › Devices, or with <code>coppice serve --pair</code> on the server.
      </EmptyState>
    </main>
  );
}
