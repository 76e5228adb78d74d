import { create } from 'zustand';
import { createJSONStorage, persist } from 'zustand/middleware';
import type { Answer } from '#shared/requests.ts';
import { act } from '../state/act.ts';

export interface PlanText {
  summary: string;
  steps: string;
  risks: string;
}

interface Typed {
  /** Present while the person is giving a reason for a refusal. */
  reason?: string;
  reply?: string;
  /** Present while the person is editing a plan. */
  plan?: PlanText;
}

export interface RequestForm extends Typed {
  change(fields: Typed): void;
  answer(answer: Answer): void;
}

/** Kept outside the card, so that looking at another session, or a reload, loses nothing that was typed. */
const useTyped = create<Record<string, Typed | undefined>>()(
  persist(() => ({}), { name: 'coppice.answers', storage: createJSONStorage(() => sessionStorage) }),
);

export function useRequestForm(id: string, requestIds: readonly string[]): RequestForm {
  const typed = useTyped((all) => all[id]);
  return {
    ...typed,
    change: (fields) => useTyped.setState((all) => ({ [id]: { ...all[id], ...fields } })),
    async answer(answer): Promise<void> {
      if (await act('requests.answer', { requestIds: [...requestIds], answer }))
        useTyped.setState(({ [id]: _answered, ...others }) => others, true);
    },
  };
}
