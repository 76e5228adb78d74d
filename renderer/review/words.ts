import type { ChangedFile, Doubt } from '#shared/landing.ts';
import type { ReviewGroup } from '#shared/review.ts';

export const DOUBTS: Record<Doubt, string> = {
  overlap: 'You or another agent changed the same lines.',
  command: 'Changed while a command ran: by the command, or by someone else at the time.',
  unattributed: 'No agent is known to have changed this. It may have been you, or a background command.',
};

export const OPAQUE: Record<NonNullable<ChangedFile['opaque']>, string> = {
  binary: 'A binary file.',
  large: 'This diff is over 2 MB, too large to show.',
  repository: 'A submodule or nested repository.',
  mode: 'Only the file’s mode changed.',
};

export const GROUP_STATES: Record<ReviewGroup['state'], string> = {
  unlanded: 'Not landed',
  landed: 'Landed',
  uncommitted: 'Not committed',
  past: 'As it landed',
};
