import { type ReactNode, useState } from 'react';
import { listOf } from '#shared/landing.ts';
import type { CommitDraft } from '#shared/review.ts';
import type { Session } from '#shared/session.ts';
import { act } from '../state/act.ts';
import { call } from '../state/bridge.ts';
import { refresh, useCall } from '../state/query.ts';
import { getSession, useSession, useSubtree } from '../state/sessions.ts';
import { closeOverlay } from '../state/view.ts';
import { Banner } from '../ui/banner.tsx';
import { confirm } from '../ui/confirm.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { plural } from '../ui/format.ts';
import { Segmented } from '../ui/segmented.tsx';
import { Loaded } from '../ui/states.tsx';
import { TextArea, TextField } from '../ui/text-field.tsx';
import { toast } from '../ui/toast.tsx';
import { seenAs } from './actions.ts';
import { isReadyToLand } from './banners.tsx';
import styles from './dialogs.module.css';
import { FileChoice, useChoice } from './file-choice.tsx';
import { useReview } from './review-state.ts';
import { Ticks } from './ticks.tsx';

const SPLITS = [
  { value: 'one', label: 'One commit' },
  { value: 'each', label: 'One for each agent' },
] as const;

async function offerLink(url: string): Promise<void> {
  if (await confirm({ title: 'The pull request is open', body: url, action: 'Show in the browser' })) {
    await act('desktop.openLink', { url });
  }
}

/** What the person has typed, laid over the draft, so that a newer draft changes only what they have not touched. */
interface Edits {
  title?: string;
  body?: string;
  onNewBranch?: boolean;
  newBranch?: string;
  /** An attempt that failed halfway may have made this branch, and the next goes on in it. */
  tried?: string;
  messages?: Record<string, string>;
}

function AgentMessage({
  agent: { sessionId, message, paths },
  number,
  onChange,
}: {
  agent: CommitDraft['agents'][number];
  number: number;
  onChange(message: string): void;
}): ReactNode {
  const label = `Commit ${number}: ${getSession(sessionId)?.title}`;
  return <TextArea label={label} rows={1} description={listOf(paths, 4)} value={message} onChange={onChange} />;
}

function CommitForm({ session, pullRequest }: { session: Session; pullRequest: boolean }): ReactNode {
  const sessionId = session.id;
  const query = useCall('changes.draft', { sessionId }, { staleTime: 0 });
  const draft = query.data;
  const choice = useChoice(draft?.files);
  const [edits, setEdits] = useState<Edits>({});
  const edit = (more: Edits): void => setEdits({ ...edits, ...more });
  const waiting = useSubtree(sessionId).filter((one) => one.parentId && isReadyToLand(one)).length;

  const files = choice.chosen.map(seenAs);
  const chosen = new Set(files.flatMap(({ path, from }) => [path, from]));
  const agents = (draft?.agents ?? [])
    .map(({ sessionId: id, message, paths }) => ({
      sessionId: id,
      message: edits.messages?.[id] ?? message,
      paths: paths.filter((path) => chosen.has(path)),
    }))
    .filter(({ paths }) => paths.length > 0);
  const each = useReview((state) => state.commitEach === true) && agents.length > 1;
  const [subject = '', ...rest] = draft?.message.split('\n') ?? [];
  const { title = subject, body = rest.join('\n').trim(), onNewBranch = draft && !draft.branch } = edits;
  const branchName = edits.newBranch ?? draft?.newBranch ?? '';
  const newBranch = onNewBranch && files.length > 0 ? branchName.trim() : undefined;
  const messages = each ? agents : [{ sessionId, message: title.trim() && `${title}\n\n${body}` }];
  const destination = useCall('changes.destination', pullRequest ? { sessionId, newBranch } : undefined, {
    staleTime: 0,
    keepPrevious: true,
  });

  const committing = each ? `Make ${agents.length} commits` : `Commit ${plural(files.length, 'file')}`;
  const isCurrent = newBranch !== undefined && newBranch === draft?.branch && newBranch !== edits.tried;
  const written = newBranch !== '' && !isCurrent && messages.every(({ message }) => message.trim());
  const ready =
    written && query.isSuccess && (pullRequest ? destination.isSuccess && title.trim() !== '' : files.length > 0);
  const submit = async (): Promise<void> => {
    // The draft is about to change, and a push that fails must be tried again with the same words.
    edit({ title, body, tried: newBranch });
    if (files.length > 0) {
      const order = { sessionId, files, newBranch, messages };
      const { branch, commits } = await call('changes.commitEach', order).finally(() => refresh('changes'));
      if (commits.length > 0) toast(`Committed to ${branch} as ${listOf(commits)}.`);
      else if (!pullRequest) toast(`There was nothing to commit: ${branch} has these changes already.`);
    }
    if (pullRequest) void offerLink(await call('changes.pullRequest', { sessionId, title, body }));
  };
  const branches = [
    { value: 'this', label: 'This branch' },
    { value: 'new', label: 'A new branch' },
  ] as const;
  return (
    <FormDialog
      title={pullRequest ? 'Open a pull request' : 'Commit'}
      size="medium"
      action={pullRequest ? `${files.length > 0 ? 'Commit, push' : 'Push'} and open` : committing}
      isValid={ready}
      onSubmit={submit}
      onClose={closeOverlay}
    >
      <Loaded query={query}>
        {({ branch, files: all }) => (
          <>
            <p className={styles.lead}>
              Commits this session’s changes to{' '}
              {newBranch === undefined ? <b>{branch}</b> : 'a new branch, and switches to it'}. Your own uncommitted
              work stays out.
              {destination.isSuccess && (
                <>
                  {' '}
                  Then pushes that branch, with all its commits, to <b>{destination.data.push}</b>
                  {destination.data.into && `, your fork of ${destination.data.into}`}.
                </>
              )}
            </p>
            {destination.isError && (
              <Banner tone="danger">
                <Ticks text={destination.error.message} />
              </Banner>
            )}
            {waiting > 0 && <Banner>The work of {plural(waiting, 'subagent')} has not landed, and stays out.</Banner>}
            {files.length > 0 && (
              <div className={styles.choices}>
                <Segmented
                  label="Branch"
                  options={branches}
                  value={onNewBranch ? 'new' : 'this'}
                  isDisabled={!branch}
                  onChange={(value) => edit({ onNewBranch: value === 'new' })}
                />
                {agents.length > 1 && (
                  <Segmented
                    label="Commits"
                    options={SPLITS}
                    value={each ? 'each' : 'one'}
                    onChange={(value) => useReview.setState({ commitEach: value === 'each' })}
                  />
                )}
              </div>
            )}
            {newBranch !== undefined && (
              <TextField
                label="Branch name"
                mono
                error={isCurrent ? `You are on ${newBranch} already. Choose another name.` : undefined}
                value={branchName}
                onChange={(name) => edit({ newBranch: name })}
              />
            )}
            {(pullRequest || !each) && (
              <>
                <TextField label="Title" autoFocus value={title} onChange={(text) => edit({ title: text })} />
                <TextArea
                  label="Description"
                  description={
                    pullRequest &&
                    (session.checks
                      ? 'The checks, their result and the tree that they ran on are added to the pull request.'
                      : 'No checks have run on this work, so the pull request names none.')
                  }
                  value={body}
                  onChange={(text) => edit({ body: text })}
                />
              </>
            )}
            {each &&
              agents.map((agent, at) => (
                <AgentMessage
                  key={agent.sessionId}
                  agent={agent}
                  number={at + 1}
                  onChange={(message) => edit({ messages: { ...edits.messages, [agent.sessionId]: message } })}
                />
              ))}
            <FileChoice files={all} choice={choice} />
          </>
        )}
      </Loaded>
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
