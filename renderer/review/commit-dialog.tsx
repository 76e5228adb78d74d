import { type ReactNode, useState } from 'react';
import type { Session } from '#shared/session.ts';
import { act } from '../state/act.ts';
import { call } from '../state/bridge.ts';
import { refresh, useCall } from '../state/query.ts';
import { useSession } from '../state/sessions.ts';
import { closeOverlay } from '../state/view.ts';
import { Banner } from '../ui/banner.tsx';
import { confirm } from '../ui/confirm.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { plural } from '../ui/format.ts';
import { Loaded } from '../ui/states.tsx';
import { TextArea, TextField } from '../ui/text-field.tsx';
import { toast } from '../ui/toast.tsx';
import { seenAs } from './actions.ts';
import styles from './dialogs.module.css';
import { FileChoice, useChoice } from './file-choice.tsx';
import { Ticks } from './ticks.tsx';

async function offerLink(url: string): Promise<void> {
  if (await confirm({ title: 'The pull request is open', body: url, action: 'Show in the browser' })) {
    await act('desktop.openLink', { url });
  }
}

function CommitForm({ session, pullRequest }: { session: Session; pullRequest: boolean }): ReactNode {
  const sessionId = session.id;
  const changes = useCall('changes.list', { sessionId }, { staleTime: 0 });
  const destination = useCall('changes.destination', pullRequest ? { sessionId } : undefined, { staleTime: 0 });
  const choice = useChoice(changes.data?.files);
  const [title, setTitle] = useState(session.title);
  const [body, setBody] = useState('');
  const files = choice.chosen.map(seenAs);

  const label = pullRequest
    ? `${files.length > 0 ? 'Commit, push' : 'Push'} and open`
    : `Commit ${plural(files.length, 'file')}`;
  const ready = title.trim() !== '' && changes.isSuccess && (pullRequest ? destination.isSuccess : files.length > 0);
  const submit = async (): Promise<void> => {
    if (files.length > 0) {
      const message = `${title}\n\n${body}`;
      const { branch, commit } = await call('changes.commit', { sessionId, message, files }).finally(() =>
        refresh('changes'),
      );
      if (commit) toast(`Committed to ${branch} as ${commit}.`);
      else if (!pullRequest) toast(`There was nothing to commit: ${branch} has these changes already.`);
    }
    if (pullRequest) void offerLink(await call('changes.pullRequest', { sessionId, title, body }));
  };
  const branch = changes.data?.branch ? <b>{changes.data.branch}</b> : 'the current branch';
  return (
    <FormDialog
      title={pullRequest ? 'Open a pull request' : 'Commit'}
      size="medium"
      action={label}
      isValid={ready}
      onSubmit={submit}
      onClose={closeOverlay}
    >
      <p className={styles.lead}>
        Commits this session’s changes to {branch}. Your own uncommitted work stays out.
        {destination.isSuccess && (
          <>
            {' '}
            Then pushes that branch, with all its commits, to <b>{destination.data}</b>.
          </>
        )}
      </p>
      {destination.isError && (
        <Banner tone="danger">
          <Ticks text={destination.error.message} />
        </Banner>
      )}
      <TextField label="Title" autoFocus value={title} onChange={setTitle} />
      <TextArea label="Description" value={body} onChange={setBody} />
      <Loaded query={changes}>{({ files: all }) => <FileChoice files={all} choice={choice} />}</Loaded>
    </FormDialog>
  );
}

export function CommitDialog({ argument }: { argument?: string }): ReactNode {
  const session = useSession(argument);
  return session && <CommitForm session={session} pullRequest={false} />;
}

export function PullRequestDialog({ argument }: { argument?: string }): ReactNode {
  const session = useSession(argument);
  return session && <CommitForm session={session} pullRequest />;
}
