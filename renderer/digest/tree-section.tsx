import { RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import type { TreeDigest } from '#shared/api/records.ts';
import { getSession, useRollup, useSessionValue } from '../state/sessions.ts';
import { openSession } from '../state/view.ts';
import { baseName, formatSpend, hasSpent, plural } from '../ui/format.ts';
import { StatusIcon } from '../ui/status-icon.tsx';
import { shownState } from '../ui/status-words.ts';
import styles from './digest.module.css';
import { QueueStory } from './queue-story.tsx';

const FILES_SHOWN = 50;

function Ended({ sessionId, state, cause }: TreeDigest['ended'][number]): ReactNode {
  const title = useSessionValue(sessionId, (session) => session.title);
  const asDone = useSessionValue(sessionId, ({ checks }) => shownState({ status: { kind: 'done' }, checks }));
  return (
    <li>
      <button type="button" className={styles.row} title={cause} onClick={() => openSession(sessionId)}>
        <StatusIcon kind={state === 'done' ? (asDone ?? state) : state} />
        <span className="truncate">{title}</span>
        <span className={styles.aside}>{cause}</span>
      </button>
    </li>
  );
}

function Retried({ sessionId, times, cause }: TreeDigest['retried'][number]): ReactNode {
  const title = useSessionValue(sessionId, (session) => session.title);
  return (
    <li>
      <button type="button" className={styles.row} title={cause} onClick={() => openSession(sessionId)}>
        <RotateCw size={14} aria-hidden />
        <span className="truncate">{title}</span>
        <span className={styles.aside}>
          Retried {times === 1 ? 'once' : `${times} times`}: {cause}
        </span>
      </button>
    </li>
  );
}

function Files({ files }: Pick<TreeDigest, 'files'>): ReactNode {
  return (
    <ul aria-label="Changed files">
      {files.slice(0, FILES_SHOWN).map(({ path, lines }) => (
        <li key={path} className={styles.row}>
          <code className="truncate" title={path}>
            {path}
          </code>
          {lines && (
            <span className={styles.figure}>
              <ins>+{lines.added}</ins> <del>−{lines.removed}</del>
            </span>
          )}
        </li>
      ))}
      {files.length > FILES_SHOWN && (
        <li className={styles.row}>and {plural(files.length - FILES_SHOWN, 'more file')}</li>
      )}
    </ul>
  );
}

export function TreeSection({
  treeId,
  ended,
  retried,
  files,
  usage,
  since,
}: TreeDigest & { since: number }): ReactNode {
  const root = useSessionValue(treeId, ({ title, project, status, checks }) => ({
    title,
    project,
    kind: shownState({ status, checks }),
  }));
  const { running } = useRollup(treeId);
  if (!root) return null;
  // The story has the tasks that are stuck.
  const rest = ended.filter(({ sessionId }) => getSession(sessionId)?.task?.state !== 'stuck');
  const halted = rest.filter(({ state }) => state !== 'done');
  const finished = rest.filter(({ state, sessionId }) => state === 'done' && sessionId !== treeId);
  return (
    <section className={styles.tree}>
      <h2>
        <button type="button" className={styles.row} onClick={() => openSession(treeId)}>
          <StatusIcon kind={root.kind} />
          <span className="truncate">{root.title}</span>
          <span className={styles.aside}>
            {baseName(root.project)}
            {running > 0 && ` · ${running} still at work`}
          </span>
          {hasSpent(usage) && <span className={styles.figure}>{formatSpend(usage)}</span>}
        </button>
      </h2>
      <QueueStory treeId={treeId} since={since} />
      {halted.length > 0 && (
        <ul aria-label="Did not finish">
          {halted.map((each) => (
            <Ended key={each.sessionId} {...each} />
          ))}
        </ul>
      )}
      {retried.length > 0 && (
        <ul aria-label="Retried after a failure">
          {retried.map((each) => (
            <Retried key={each.sessionId} {...each} />
          ))}
        </ul>
      )}
      {finished.length > 0 && (
        <ul aria-label="Finished" className={styles.columns}>
          {finished.map((each) => (
            <Ended key={each.sessionId} {...each} />
          ))}
        </ul>
      )}
      {files.length > 0 && <Files files={files} />}
    </section>
  );
}
