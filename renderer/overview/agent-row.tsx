import { memo, type ReactNode } from 'react';
import type { PersonRequest } from '#shared/requests.ts';
import { useSession } from '../state/sessions.ts';
import { openSession } from '../state/view.ts';
import { formatCost, formatUsedTokens, hasSpent } from '../ui/format.ts';
import { Silence } from '../ui/silence.tsx';
import { StatusIcon } from '../ui/status-icon.tsx';
import { STATUS_WORDS, shownState, statusDetail } from '../ui/status-words.ts';
import { WorkedTime } from '../ui/worked-time.tsx';
import styles from './overview.module.css';

const INDENT_PX = 14;

function describeRequest(request: PersonRequest): string {
  switch (request.kind) {
    case 'approval':
      return `Wants to ${request.verb} ${request.subject}`;
    case 'question':
      return request.question;
    case 'plan':
      return `Proposes a plan: ${request.plan.summary}`;
  }
}

export const AgentRow = memo(({ id }: { id: string }): ReactNode => {
  const session = useSession(id);
  if (!session) return null;
  const {
    status,
    usage,
    context,
    requests: [request],
  } = session;
  const doing = request ? describeRequest(request) : statusDetail(status);
  return (
    <tr data-kind={status.kind}>
      <th scope="row">
        <button
          type="button"
          className={styles.agent}
          style={{ paddingLeft: session.depth * INDENT_PX }}
          title={session.title}
          onClick={({ altKey }) => openSession(id, { beside: altKey })}
        >
          <StatusIcon kind={shownState(session)} />
          <span className="truncate">{session.title}</span>
        </button>
      </th>
      <td className={styles.state}>{STATUS_WORDS[status.kind]}</td>
      <td className={styles.doing} title={doing}>
        {doing}
      </td>
      <td className={styles.silent}>{status.kind === 'working' && <Silence session={session} />}</td>
      <td className={styles.time}>
        <WorkedTime session={session} />
      </td>
      <td className={styles.context}>{context?.limit && `${Math.round((100 * context.tokens) / context.limit)}%`}</td>
      <td className={styles.figure} title={`${usage.input} in (${usage.cached} cached), ${usage.output} out`}>
        {usage.input > 0 && formatUsedTokens(usage)}
      </td>
      <td className={styles.figure}>{hasSpent(usage) && formatCost(usage)}</td>
    </tr>
  );
});
