import { Fault, traceOf } from '#shared/errors.ts';
import type { Answer, Approval } from '#shared/requests.ts';
import type { Rule } from '#shared/rules.ts';
import type { Session } from '#shared/session.ts';
import type { Host } from '../../base/host.ts';
import { realPath } from '../../base/paths.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { Config } from '../../config/config.ts';
import type { Store } from '../../store/store.ts';
import type { Checkouts } from '../../workspace/checkouts.ts';
import { outputFolder } from '../../workspace/command-files.ts';
import { gitEnv } from '../../workspace/git/checkout.ts';
import type { Programs } from '../../workspace/programs.ts';
import type { Denies } from '../../workspace/sandbox/denied-files.ts';
import { namedPaths } from '../../workspace/sandbox/git-layout.ts';
import { type Access, type Call, type Caller, Denial, ExplainedDenial } from '../tool.ts';
import { approvalFor, rulesToKeep } from './approval.ts';
import { judge } from './judge.ts';
import { judgeFile } from './judge-file.ts';
import { rulesFor, type Situation } from './rule-matching.ts';
import { startsOf } from './rule-paths.ts';
import { type Ruling, strictest } from './ruling.ts';

interface Deps {
  host: Pick<Host, 'folders' | 'answers' | 'log'>;
  secrets: Secrets;
  store: Store;
  config: Config;
  programs: Programs;
  checkouts: Checkouts;
}

/** As much of a call as a ruling depends on. */
type Judged = Pick<Call, 'tool' | 'rules'> & {
  run: Pick<Caller, 'settings' | 'mode'> & { session: JudgedSession };
};
type JudgedSession = Pick<Session, 'id' | 'treeId' | 'parentId' | 'agent' | 'project' | 'cwd'>;

/** Puts calls before the rules and the mode, and asks the person what those leave open. */
export class Permissions {
  readonly #deps: Deps;

  constructor(deps: Deps) {
    this.#deps = deps;
  }

  /** Returns once the call may go ahead. A refusal is a `Denial`, worded for the model. Rejects once `withdrawn` aborts. */
  async authorize(call: Call, accesses: Access[], withdrawn?: AbortSignal): Promise<void> {
    const { config, host, secrets } = this.#deps;
    const { mode, settings, session } = call.run;
    const ruled = settings.permissions.rules.length > 0 || call.rules?.length;
    if (mode === 'auto' && !ruled && session.cwd === session.project) return;
    for (;;) {
      const ruling = await this.rule(call, accesses);
      if (ruling.action === 'allow') return;
      if (ruling.action === 'deny') throw new Denial(`Refused: ${ruling.reason} Do not try to get round this.`);
      if (host.answers === 'nothing') {
        throw new Denial(
          `Refused: this needs approval, and nobody is here to give it. ${ruling.reason} The person can allow it with a permission rule, or by running again with --auto.`,
        );
      }
      const approval = approvalFor(secrets, call.tool, accesses, ruling);
      const answer = await this.#ask(call, accesses, approval, withdrawn);
      withdrawn?.throwIfAborted();
      if (!answer) continue;
      if (answer.kind !== 'allow') {
        const reason = answer.kind === 'deny' ? answer.reason?.trim() : undefined;
        if (reason) throw new ExplainedDenial(`The person denied this, and said: ${reason}`);
        throw new Denial('The person denied this. Do not retry it or get round it.');
      }
      if (answer.always && approval.always)
        config.remember(session.project, rulesToKeep(approval.always.rules, answer, session));
      return;
    }
  }

  readingRule(call: Call, granted?: string): (real: string) => Rule['action'] {
    const situation = this.#situationOf(call);
    return (real) => judgeFile(situation, { use: 'read', real, granted }).action;
  }

  /** What the deny rules keep from the session's commands, and the paths below which they can. */
  deniedFiles(session: Session): { starts: string[]; denies: Denies } {
    const situation = this.#commandSituation(session);
    const denied = (real: string, use: 'read' | 'write'): boolean =>
      rulesFor('deny', situation, { file: { paths: [real], use } }).length > 0;
    const rules = situation.rules.filter(({ action, path, command }) => action === 'deny' && path && !command);
    return {
      starts: [...new Set(rules.flatMap((rule) => startsOf(rule, situation)))],
      denies: (real) => (['read', 'write'] as const).find((use) => denied(real, use)),
    };
  }

  deniesHost(session: Session, host: string): boolean {
    return rulesFor('deny', this.#commandSituation(session), { host }).length > 0;
  }

  #commandSituation(session: Session): Situation {
    const settings = this.#deps.config.settings(session.project);
    return this.#situationOf({ tool: 'shell', run: { session, settings, mode: 'sandbox' } });
  }

  /** What the rules and the mode say. Nobody is asked. */
  async rule(call: Judged, accesses: Access[]): Promise<Ruling> {
    const situation = { ...this.#situationOf(call), gitControls: await this.#gitControls(call, accesses) };
    const judged = accesses.length > 0 ? accesses : [undefined];
    return strictest(await Promise.all(judged.map((access) => judge(situation, access))));
  }

  async #gitControls({ run }: Judged, accesses: Access[]): Promise<string[]> {
    const { checkouts, host } = this.#deps;
    if (run.mode === 'auto' || !accesses.some(({ kind }) => kind === 'write' || kind === 'command')) return [];
    const checkout = await checkouts.findRepository(run.session.cwd);
    if (!checkout) return [];
    const { hooks, includes } = await namedPaths(checkout, host.folders.user);
    return [...hooks, ...includes].map((path) => realPath(path)).filter((path) => path !== checkout.root);
  }

  /** No answer means that the rules or the mode changed so that there is nothing left to ask. */
  async #ask(call: Call, accesses: Access[], approval: Approval, withdrawn?: AbortSignal): Promise<Answer | undefined> {
    const { config, host, store } = this.#deps;
    const { run } = call;
    const lapse = new AbortController();
    const reconsider = (): void => {
      this.rule(call, accesses).then(
        ({ action }) => action !== 'ask' && lapse.abort(),
        // Settings that are broken for the moment decide nothing.
        (error) => error instanceof Fault || host.log('error', traceOf(error)),
      );
    };
    const subscriptions = [
      config.onChange(reconsider),
      store.onEvent((event) => {
        if (event.type === 'set' && event.fact.key === 'mode' && event.treeId === run.session.treeId) reconsider();
      }),
    ];
    // They may have changed while the first ruling was being reached.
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

  #situationOf({ run, tool, rules = [] }: Judged): Situation {
    const { folders } = this.#deps.host;
    const { session } = run;
    return {
      mode: run.mode,
      rules: [...run.settings.permissions.rules, ...rules],
      tool,
      agent: session.agent,
      tree: session.treeId,
      checks: run.settings.checks,
      env: async () => gitEnv(await this.#deps.programs.env()),
      root: realPath(session.cwd),
      project: realPath(session.project),
      otherCheckouts: this.#foldersAbove(session)
        .filter((folder) => folder !== session.cwd)
        .map((folder) => realPath(folder)),
      output: outputFolder(realPath(folders.data), session.id),
      config: realPath(folders.config),
      home: realPath(folders.user),
    };
  }

  #foldersAbove({ parentId, project }: JudgedSession): string[] {
    const parent = parentId === undefined ? undefined : this.#deps.store.find(parentId);
    return parent ? [parent.cwd, ...this.#foldersAbove(parent)] : [project];
  }
}
