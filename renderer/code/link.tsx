import { createContext, type ReactNode, useContext } from 'react';
import { act } from '../state/act.ts';
import { useCall } from '../state/query.ts';
import { type Citation, parseCitation } from './citations.ts';
import { viewFile } from './file-viewer.tsx';
import styles from './markdown.module.css';

/** The session whose folder the paths in a text are relative to. */
export const CitingSession = createContext<string | undefined>(undefined);

const RECHECK_MS = 5000;

function decoded(href: string): string {
  try {
    return decodeURIComponent(href);
  } catch {
    return href;
  }
}

/** A link that a model wrote: a web or mail address, a citation, or else only its text. */
export function Link({ href = '', children }: { href?: string; children?: ReactNode }): ReactNode {
  const sessionId = useContext(CitingSession);
  if (/^(https?:\/\/|mailto:)/i.test(href)) {
    return (
      <a
        href={href}
        title={href}
        onAuxClick={(event) => event.preventDefault()}
        onClick={(event) => {
          event.preventDefault();
          void act('desktop.openLink', { url: href });
        }}
      >
        {children}
      </a>
    );
  }
  const citation = parseCitation(decoded(href));
  if (!citation || !sessionId) return children;
  return (
    <CitationLink sessionId={sessionId} {...citation}>
      {children}
    </CitationLink>
  );
}

function CitationLink({ children, ...place }: Citation & { sessionId: string; children: ReactNode }): ReactNode {
  const missing = useCall('files.hasLine', place, { staleTime: RECHECK_MS }).data === false;
  const where = `line ${place.line} of ${place.path}`;
  return (
    <button
      type="button"
      className={styles.citation}
      data-missing={missing || undefined}
      title={missing ? `There is no ${where}` : `Open ${where}`}
      onClick={() => viewFile(place)}
    >
      {children}
      {missing && <small> not found</small>}
    </button>
  );
}
