import type * as acp from '@agentclientprotocol/sdk';
import { Fault } from '#shared/errors.ts';
import { type ExternalLink, WORKER, WORKER_PREFIX } from '#shared/external.ts';
import type { Program } from '../../base/start-program.ts';
import type { Run } from '../../sessions/run.ts';
import type { Store } from '../../store/store.ts';
import { Controls } from './controls.ts';
import { type Dialect, dialectOf, sessionMeta, UNKNOWN_AGENT } from './dialects.ts';
import type { ExternalDeps } from './feature.ts';
import { Feed, UNANSWERED } from './feed.ts';
import type { Worker } from './groups.ts';
import { LentTools } from './lent-tools.ts';
import { Link } from './link.ts';
import { type AskWorker, Mirror, releaseAbandoned } from './mirror.ts';
import { backgroundNews, lendingInstructions } from './prompts.ts';
import { openRemoteSession } from './remote-session.ts';
import { type Member, Subagents } from './subagents.ts';

/** These would ask the person on behalf of a model that has its own way to. */
const NOT_LENT = ['submit_plan', 'ask_user'];
const AFTER_STOP_SECONDS = 10;
const CANNOT_MIRROR =
  'runs on another machine, where only a current Coppice can have a worktree. Start it without one, and ask it to push a branch.';

export function amendLink(store: Store, sessionId: string, change: ExternalLink): void {
  const { external } = store.get(sessionId);
  const value = { ...external, ...change };
  if (JSON.stringify(value) !== JSON.stringify(external)) store.set(sessionId, { key: 'external', value });
}

/** An external agent's process and its session there. It lasts for one run, or for as long as its background work does. */
export class Connection {
  readonly link: Link;
  readonly controls: Controls;
  readonly feed = new Feed();
  greeting: acp.InitializeResponse | undefined;
  dialect: Dialect = UNKNOWN_AGENT;
  /** Empty until the session is open. */
  remoteId = '';
  /** What its next prompt is to begin with. */
  preface: acp.ContentBlock[] = [];
  subagents: Subagents | undefined;
  lent: LentTools | undefined;
  /** For another Coppice. */
  ask: AskWorker | undefined;
  /** For one on another machine, where the session has a worktree. */
  mirror: Mirror | undefined;
  /** Commands that it has left running, of which it will say no more. */
  readonly unwatched: string[] = [];
  readonly #deps: ExternalDeps;
  readonly #sessionId: string;
  readonly #program: Program;
  /** No run listens, and none has been called for. */
  #resting = false;

  constructor(deps: ExternalDeps, sessionId: string, program: Program) {
    this.#deps = deps;
    this.#sessionId = sessionId;
    this.#program = program;
    this.link = new Link(program);
    this.controls = new Controls(this.link);
    this.link.listener = {
      update: (remoteId, update) => this.#hear(remoteId, update),
      permit: async (request, withdrawn) =>
        this.#memberOf(request.sessionId)?.feed.permit(request, withdrawn) ?? UNANSWERED,
      backgroundEnded: (names) => this.#callForRun(`Your background work has ended: ${names.join('; ')}.`),
    };
    void this.link.closed.then(() => this.#callForRun('Your process ended, and your background work with it.'));
  }

  /** Whether its tokens are paid for one by one, rather than by a subscription. */
  get billed(): boolean {
    const { account } = this.link;
    if (account) return account.kind !== 'account';
    return this.dialect.keyVariables?.some((name) => this.#program.env[name]) ?? false;
  }

  /** It has work that would die with its process. */
  get busy(): boolean {
    return this.link.isOpen && (this.link.background.length > 0 || this.subagents?.working === true);
  }

  async open(run: Run, { name, settings }: Worker): Promise<void> {
    const { link, controls } = this;
    const { signal, session } = run;
    const greeting = await link.greet(run.settings.stream.idleSeconds, signal);
    this.greeting = greeting;
    this.dialect = dialectOf(greeting);
    this.subagents = new Subagents(this.#deps, link, this.dialect);
    const isCoppice = greeting.agentCapabilities?._meta?.[WORKER] === true;
    const mirrored = settings.cwd !== undefined && session.isolation !== undefined;
    if (mirrored && !isCoppice) throw new Fault(`${name} ${CANNOT_MIRROR}`);
    const lends = greeting.agentCapabilities?.mcpCapabilities?.http && this.dialect.lentTool && !settings.cwd;
    const where = {
      cwd: settings.cwd ?? session.cwd,
      mcpServers: lends && session.depth < run.settings.subagents.depth ? [await this.#lend(run)] : [],
      _meta: isCoppice
        ? { [WORKER]: { worktree: mirrored } }
        : sessionMeta(this.dialect, run.settings.permissions.rules),
    };
    const { opened, recap, how } = await openRemoteSession(run, link, greeting, where, {
      forks: this.dialect.forks,
      moved: (session.external?.worker ?? name) !== name,
    });
    controls.open(opened);
    this.remoteId = opened.sessionId;
    this.preface = recap;
    // Only a new session shows the agent's defaults.
    if (how === 'new') this.#deps.offers.note(session, { options: controls.options });
    this.#noteCommands();
    amendLink(this.#deps.store, session.id, {
      remoteSessionId: opened.sessionId,
      remoteFolder: settings.cwd,
      reportedUsd: how === 'reloaded' ? session.external?.reportedUsd : undefined,
      reportedUsage: how === 'reloaded' ? session.external?.reportedUsage : undefined,
      worker: name === session.agent ? undefined : name,
    });
    if (isCoppice) await this.#employ(run, name, mirrored);
  }

  async #employ({ session, settings, signal }: Run, worker: string, mirrored: boolean): Promise<void> {
    const [deps, remoteId] = [this.#deps, this.remoteId];
    // Work is fetched after a Stop too, but then nobody waits long for it.
    const ask: AskWorker = (method, params) => {
      const [seconds, stop] = signal.aborted ? [AFTER_STOP_SECONDS] : [settings.stream.outputSeconds, signal];
      return this.link.extension(WORKER_PREFIX + method, { sessionId: remoteId, ...params }, seconds, stop);
    };
    this.ask = ask;
    if (!mirrored) return;
    this.mirror = new Mirror(deps, ask, { remoteId, worker, sessionId: session.id });
    await releaseAbandoned(
      deps,
      ask,
      (far) => far.worker === worker && deps.store.find(far.sessionId)?.external?.remoteSessionId !== far.remoteId,
    );
  }

  /** While it rests, news of its background work wakes its session. */
  rest(resting: boolean): void {
    this.#resting = resting;
  }

  /** Ends the process, and names the work that dies with it. */
  async close(): Promise<void> {
    const { store, secrets } = this.#deps;
    const ended = secrets.redactAll([...this.link.background, ...this.unwatched.splice(0)]);
    this.#resting = false;
    this.lent?.close();
    await this.link.close();
    await this.mirror?.settled();
    await this.subagents?.endAll();
    if (ended.length === 0 || !store.find(this.#sessionId)) return;
    const text = `Its process was ended, and with it what it still ran in the background: ${ended.join('; ')}.`;
    store.append(this.#sessionId, { type: 'notice', level: 'warning', text });
    amendLink(store, this.#sessionId, { ended });
  }

  async #lend({ session, settings }: Run): Promise<acp.McpServer> {
    const { lenders, agents, config } = this.#deps;
    const offered = await Promise.all(lenders.map((feature) => feature.tools?.(session) ?? []));
    const tools = offered.flat().filter(({ name }) => !NOT_LENT.includes(name));
    // Without a model, our own agents cannot work.
    const hasModel = config.settings(session.project).model !== undefined;
    const usable = (await agents.list(session.project)).filter(({ runner, model }) => runner || model || hasModel);
    this.lent = new LentTools(this.#deps, tools, lendingInstructions(usable, settings.subagents.perTurn));
    return this.lent.listen();
  }

  #memberOf(remoteId: string): Member | undefined {
    return remoteId === this.remoteId ? { id: this.#sessionId, feed: this.feed } : this.subagents?.find(remoteId);
  }

  #hear(remoteId: string, update: acp.SessionUpdate): void {
    const own = remoteId === this.remoteId;
    if (own || !this.remoteId) this.controls.hear(update);
    if (own && update.sessionUpdate === 'available_commands_update') this.#noteCommands();
    // What comes before the session is open retells what the transcript already holds.
    const member = this.#memberOf(remoteId);
    if (!member) return;
    this.subagents?.hear(member, update);
    member.feed.hear(update);
    if (update.sessionUpdate === 'tool_call_update' && update.status === 'completed') this.mirror?.pullSoon();
    if (own && (update.sessionUpdate === 'agent_message_chunk' || update.sessionUpdate === 'tool_call'))
      this.#callForRun('Your background work had news for you.');
  }

  #noteCommands(): void {
    const { commands } = this.controls;
    if (commands) this.#deps.offers.note(this.#deps.store.get(this.#sessionId), { commands });
  }

  #callForRun(news: string): void {
    if (!this.#resting) return;
    this.#resting = false;
    this.#deps.sessions.post(this.#sessionId, backgroundNews(this.#deps.secrets.redact(news)));
  }
}
