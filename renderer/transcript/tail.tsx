import { type ReactNode, useEffect, useRef } from 'react';
import { focusComposer } from '../composer/drafts.ts';
import { useSessionValue } from '../state/sessions.ts';
import { dropSecondClick } from '../ui/second-click.ts';
import { QueuedPrompt } from './prompt.tsx';
import { RequestCard } from './request-card.tsx';
import { StatusFooter } from './status-footer.tsx';
import styles from './transcript.module.css';

/** What is true now, after what has happened. It is outside the virtual list, so a card keeps its focus. */
export function Tail({ sessionId, onResize }: { sessionId: string; onResize(): void }): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  const requests = useSessionValue(sessionId, (session) => session.requests);
  const queued = useSessionValue(sessionId, (session) => session.queued);
  useEffect(() => {
    const observer = new ResizeObserver(onResize);
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, [onResize]);
  const focused = useRef<Element>(undefined);
  useEffect(() => {
    // An answered card takes the focus away with it, which would strand the keyboard at the top of the page.
    if (focused.current?.isConnected !== false) return;
    focused.current = undefined;
    if (document.activeElement === document.body) focusComposer(sessionId);
  });
  return (
    <div
      ref={element}
      className={styles.tail}
      onClickCapture={dropSecondClick}
      onFocusCapture={({ target }) => {
        focused.current = target;
      }}
    >
      {requests?.map((request) => (
        <RequestCard key={request.id} request={request} requestIds={[request.id]} sessionId={sessionId} />
      ))}
      <StatusFooter sessionId={sessionId} />
      {queued?.map((message) => (
        <QueuedPrompt key={message.id} sessionId={sessionId} {...message} />
      ))}
    </div>
  );
}
