import { ChevronRight, Copy } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { WireCapture } from '#shared/api/models.ts';
import type { SessionProps } from '../feature.ts';
import { act } from '../state/act.ts';
import { usePacedRefetch } from '../state/paced-refetch.ts';
import { useCall } from '../state/query.ts';
import { Badge } from '../ui/badge.tsx';
import { IconButton } from '../ui/button.tsx';
import { Loaded } from '../ui/states.tsx';
import { toast } from '../ui/toast.tsx';
import styles from './details.module.css';

/** What is known of the exchange goes first as SSE comments, so that the text can be replayed as it is. */
function captureText({ at, model, url, status, failure, frames, truncated }: WireCapture): string {
  const facts = [
    new Date(at).toISOString(),
    `${model} at ${url}`,
    status && `HTTP ${status}`,
    failure,
    truncated && 'Cut short to fit',
  ];
  return `${facts.filter(Boolean).join('\n').replace(/^/gm, ': ')}\n\n${frames}`;
}

function Capture({ capture }: { capture: WireCapture }): ReactNode {
  const [open, setOpen] = useState(false);
  async function copy(): Promise<void> {
    if (await act('desktop.copy', { text: captureText(capture) })) toast('Capture copied.');
  }
  return (
    <li>
      <div className={styles.heading}>
        <button type="button" className={styles.capture} aria-expanded={open} onClick={() => setOpen(!open)}>
          <ChevronRight size={13} />
          <span className="figures">{new Date(capture.at).toLocaleTimeString()}</span>
          <span className="truncate">{capture.model}</span>
          {capture.failure !== undefined && <Badge tone="danger">failed</Badge>}
        </button>
        <IconButton icon={Copy} size="small" label="Copy capture" onPress={copy} />
      </div>
      {open && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
        <pre tabIndex={0} className={styles.frames}>
          {captureText(capture)}
        </pre>
      )}
    </li>
  );
}

export function Captures({ session }: SessionProps): ReactNode {
  const captures = useCall('models.captures', { sessionId: session.id }, { staleTime: 0 });
  usePacedRefetch(session.eventCount, 'models.captures');
  return (
    <section>
      <h3>Wire captures</h3>
      <p className={styles.note}>The latest and the failed replies as the provider sent them, with keys removed.</p>
      <Loaded query={captures}>
        {(all) =>
          all.length === 0 ? (
            'None yet'
          ) : (
            <ul className={styles.captures}>
              {all.map((capture) => (
                <Capture key={capture.at} capture={capture} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </section>
  );
}
