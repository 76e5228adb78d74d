import type { ReactNode } from 'react';
import { encode } from 'uqr';
import { CopyButton } from '../code/copy-button.tsx';
import { useNow } from '../ui/clock.ts';
import styles from './devices.module.css';

function QrCode({ text }: { text: string }): ReactNode {
  const { data, size } = encode(text, { border: 4 });
  const squares = data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : '')));
  return (
    <svg role="img" aria-label="The link as a QR code" className={styles.code} viewBox={`0 0 ${size} ${size}`}>
      <path d={squares.join('')} />
    </svg>
  );
}

export function Invitation({ link, expiresAt }: { link: string; expiresAt: number }): ReactNode {
  if (useNow('second') > expiresAt) return null;
  return (
    <div className={styles.invitation}>
      <QrCode text={link} />
      <div>
        <p>Open this link on the device. It works once, and for five minutes.</p>
        <p className={styles.link}>
          <code>{link}</code>
          <CopyButton text={link} label="Copy the link" />
        </p>
        {link.startsWith('http:') && <p>This address is on loopback. A phone needs a public address, or a tunnel.</p>}
      </div>
    </div>
  );
}
