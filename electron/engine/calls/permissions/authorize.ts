import type { Answer, Approval } from '#shared/requests.ts';
import { type Access, type Call, Denial, ExplainedDenial } from '../tool.ts';
import { approvalFor } from './approval.ts';
import { judge } from './judge.ts';
import { situationOf } from './situation.ts';
import { strictest, type Verdict } from './verdict.ts';

async function verdictOn(call: Call, accesses: Access[]): Promise<Verdict> {
  const situation = situationOf(call);
  const judged = accesses.length > 0 ? accesses : [undefined];
  return strictest(await Promise.all(judged.map((access) => judge(situation, access))));
}

/** No answer means that the rules or the mode changed so that there is nothing left to ask. */
async function askPerson(
  call: Call,
  accesses: Access[],
  approval: Approval,
  withdrawn?: AbortSignal,
): Promise<Answer | undefined> {
  const { core, run } = call;
  const lapse = new AbortController();
  const reconsider = (): void => {
    verdictOn(call, accesses).then(
      ({ action }) => action !== 'ask' && lapse.abort(),
      // Settings that are broken for the moment decide nothing.
      () => {},
    );
  };
  const subscriptions = [
    core.config.onChange(reconsider),
    core.store.onEvent((event) => {
      if (event.type === 'set' && event.fact.key === 'mode' && event.treeId === run.session.treeId) reconsider();
    }),
  ];
  // They may have changed while the first verdict was being reached.
  reconsider();
  try {
    return await run.ask(approval, {
      callId: call.id,
      lapse: withdrawn ? AbortSignal.any([lapse.signal, withdrawn]) : lapse.signal,
    });
  } finally {
    for (const unsubscribe of subscriptions) unsubscribe();
  }
}

/** Returns once the call may go ahead. A refusal is a `Denial`, worded for the model. Rejects once `withdrawn` aborts. */
export async function authorize(call: Call, accesses: Access[], withdrawn?: AbortSignal): Promise<void> {
  const { core, run } = call;
  if (run.mode === 'auto' && run.settings.permissions.rules.length === 0 && run.session.cwd === run.session.project)
    return;
  for (;;) {
    const verdict = await verdictOn(call, accesses);
    if (verdict.action === 'allow') return;
    if (verdict.action === 'deny') throw new Denial(`Refused: ${verdict.reason} Do not try to get round this.`);
    if (core.host.answers === 'nothing') {
      throw new Denial(
        `Refused: this needs approval, and nobody is here to give it. ${verdict.reason} The person can allow it with a permission rule, or by running again with --auto.`,
      );
    }
    const approval = approvalFor(call, accesses, verdict);
    const answer = await askPerson(call, accesses, approval, withdrawn);
    withdrawn?.throwIfAborted();
    if (!answer) continue;
    if (answer.kind !== 'allow') {
      const reason = answer.kind === 'deny' ? answer.reason?.trim() : undefined;
      if (reason) throw new ExplainedDenial(`The person denied this, and said: ${reason}`);
      throw new Denial('The person denied this. Do not retry it or get round it.');
    }
    if (answer.always && approval.always) core.config.remember(run.session.project, approval.always.rules);
    return;
  }
}
