import type { Need } from '#shared/needs.ts';
import type { Answer, PersonRequest } from '#shared/requests.ts';
import { land } from '../review/actions.ts';
import { review } from '../review/banners.tsx';
import { call } from '../state/bridge.ts';
import { getSession } from '../state/sessions.ts';
import { openOverlay } from '../state/view.ts';
import { EDIT_TASK } from '../tasks/actions.ts';

/** A way to settle a need with one key. */
export interface QuickAnswer {
  key: string;
  label: string;
  run(): unknown;
}

const MODEL_SETTINGS: QuickAnswer = {
  key: 'M',
  label: 'Model settings…',
  run: () => openOverlay('settings', 'models'),
};

function answersTo(request: PersonRequest, requestIds: string[]): QuickAnswer[] {
  const quick = (key: string, label: string, answer: Answer): QuickAnswer => ({
    key,
    label,
    run: () => call('requests.answer', { requestIds, answer }),
  });
  switch (request.kind) {
    case 'approval':
      return [
        quick('A', 'Allow', { kind: 'allow' }),
        ...(request.always ? [quick('Shift+A', 'Always allow', { kind: 'allow', always: true })] : []),
        quick('D', 'Deny', { kind: 'deny' }),
      ];
    case 'question':
      return [
        ...[...new Set(request.options)]
          .slice(0, 9)
          .map((text, position) => quick(String(position + 1), text, { kind: 'reply', text })),
        quick('D', 'Decline', { kind: 'deny' }),
      ];
    case 'plan':
      return [
        quick('A', 'Accept', { kind: 'accept', plan: request.plan, mode: request.workIn }),
        quick('D', 'Send back', { kind: 'deny' }),
      ];
  }
}

export function quickAnswers(need: Need): QuickAnswer[] {
  const { sessionIds } = need;
  const [first] = sessionIds;
  const forEach = (method: 'sessions.retry' | 'tasks.retry' | 'tasks.skip') => (): Promise<unknown> =>
    Promise.all(sessionIds.map((sessionId) => call(method, { sessionId })));
  const dismiss: QuickAnswer = {
    key: 'X',
    label: 'Dismiss',
    run: () => Promise.all(sessionIds.map((sessionId) => call('sessions.update', { sessionId, dismissed: true }))),
  };
  switch (need.kind) {
    case 'request':
      return answersTo(need.request, need.requestIds);
    case 'failure':
      return [
        { key: 'R', label: 'Retry', run: forEach('sessions.retry') },
        dismiss,
        ...(getSession(first)?.external ? [] : [MODEL_SETTINGS]),
      ];
    case 'stuck':
      return [
        { key: 'R', label: 'Retry', run: forEach('tasks.retry') },
        ...(sessionIds.length === 1 ? [{ key: 'E', label: 'Edit…', run: () => openOverlay(EDIT_TASK, first) }] : []),
        { key: 'S', label: 'Skip', run: forEach('tasks.skip') },
        dismiss,
      ];
    case 'review':
      return [
        { key: 'R', label: 'Review', run: () => review(getSession(first)?.treeId ?? first) },
        { key: 'L', label: 'Land', run: () => land(sessionIds) },
        dismiss,
      ];
    case 'interruption':
      return [{ key: 'R', label: 'Resume', run: () => call('sessions.resume', { sessionId: first }) }, dismiss];
    case 'budget':
      return [
        { key: 'R', label: 'Raise budget…', run: () => openOverlay('budget', getSession(first)?.treeId) },
        { key: 'S', label: 'Stop the tree', run: () => call('sessions.stop', { sessionId: first, subtree: true }) },
      ];
  }
}
