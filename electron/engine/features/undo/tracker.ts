import { join } from 'node:path';
import { type Doubt, listOf } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import type { Host } from '../../base/host.ts';
import { locate, pathWithin } from '../../base/paths.ts';
import type { Caller } from '../../calls/tool.ts';
import type { Checkouts } from '../../workspace/checkouts.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { FileVersions } from '../../workspace/git/file-versions.ts';
import { firstNonFolder, MAX_SNAPSHOT_BYTES, snapshot } from '../../workspace/git/snapshot.ts';
import { type Change, changesBetween } from '../../workspace/git/trees.ts';
import { stampOf } from '../../workspace/swap.ts';
import { megabytes } from '../../workspace/text-file.ts';
import type { Writer } from '../../workspace/writer.ts';
import type { History, Step } from './history.ts';

export interface TrackerDeps {
  host: Pick<Host, 'folders'>;
  checkouts: Checkouts;
  history: History;
  writer: Writer;
  worktrees: {
    /** The worktree that the session works in, if any. */
    around(session: Session): object | undefined;
    note(session: Session, list: 'created' | 'reset' | 'resetting', paths: string[]): void;
    noteReset(session: Session, callId: string, paths: string[]): void;
    noteTakenBack(session: Session, changes: Change[]): Promise<void>;
  };
}

/** A stretch of time in which one session may be changing files. */
interface Span {
  session: Session;
  checkout: Checkout;
  /** The files that it writes. A command can change any. */
  paths?: string[];
  /** By full path: the stamps that those files have unless something other than Coppice writes them. */
  stamps: Map<string, string>;
  /** Somebody else was at work on the same files meanwhile. */
  crowded: boolean;
  /** What others are known to have done meanwhile, by path. */
  others: Map<string, Change>;
  /** Undefined when nothing has changed. */
  finish(): Promise<Change[] | undefined>;
}

function crowds(one: Span, other: Span): boolean {
  if (one.checkout.root !== other.checkout.root || one.session.id === other.session.id) return false;
  return one.paths ? one.paths.some((path) => other.paths?.includes(path)) : !other.paths;
}

/** Compares files before and after each changing call, to learn what that call did. */
export class Tracker {
  readonly #deps: TrackerDeps;
  readonly #spans = new Map<string, Span>();
  /** By session, while it runs. */
  readonly #versions = new Map<string, FileVersions>();

  constructor(deps: TrackerDeps) {
    this.#deps = deps;
    deps.history.onChange((session, step) => this.#notice(session, step));
    deps.writer.onWrite(({ path, from, to }) => {
      for (const { stamps } of this.#spans.values()) if (stamps.get(path) === from) stamps.set(path, to);
    });
  }

  /** `written` are the paths that a file tool names; without them, anything may change. */
  async open(id: string, run: Caller, written?: string[]): Promise<void> {
    const { host, checkouts } = this.#deps;
    const { session } = run;
    const checkout = (await checkouts.findRepository(session.cwd)) ?? checkouts.plain(session);
    const paths = written?.flatMap(
      (path) => pathWithin(checkout.root, locate(path, session.cwd, host.folders.user).real) || [],
    );
    const span: Span = {
      session,
      checkout,
      paths,
      stamps: new Map(),
      crowded: false,
      others: new Map(),
      finish: async () => undefined,
    };
    for (const other of this.#spans.values()) {
      if (!crowds(span, other)) continue;
      span.crowded = true;
      other.crowded = true;
    }
    this.#spans.set(id, span);
    span.finish = await (paths ? this.#watchFiles(run, span, paths) : this.#watchAll(run, checkout));
  }

  /** Returns what the call changed. */
  async close(id: string): Promise<Change[]> {
    const span = this.#spans.get(id);
    if (!span) return [];
    const changes = await span.finish().finally(() => this.#spans.get(id) === span && this.drop(id));
    if (!changes) return [];
    const own = changes.filter(({ path, before, after }) => {
      const other = span.others.get(path);
      return other?.before !== before || other.after !== after;
    });
    if (own.length === 0 && changes.length > 0) return [];
    const call = { sessionId: span.session.id, id };
    this.#deps.history.record(span.session, span.checkout, own, { doubt: this.#doubtOf(span, own), call });
    return own;
  }

  drop(id: string): void {
    this.#spans.delete(id);
  }

  endRun(sessionId: string): void {
    this.#versions.delete(sessionId);
  }

  #doubtOf({ session, paths, crowded, others }: Span, own: Change[]): Doubt | undefined {
    if (crowded || own.some(({ path }) => others.has(path))) return paths ? 'overlap' : 'command';
    if (paths) return undefined;
    // A file that new ignore rules have brought to light looks just like one that the command made.
    if (own.some(({ path }) => /(^|\/)\.gitignore$/.test(path))) return 'command';
    // In the person's own checkout, what changed while a command ran may have been their editor's doing.
    return this.#deps.worktrees.around(session) ? undefined : 'command';
  }

  #notice(author: Session, { root, changes, doubt }: Step): void {
    if (doubt) return;
    for (const span of this.#spans.values()) {
      const { session, checkout, paths, others } = span;
      if (checkout.root !== root) continue;
      // An edit that waited for the write lock will see this change as part of its own.
      if (session.id !== author.id && changes.some(({ path }) => paths?.includes(path))) span.crowded = true;
      if (paths) continue;
      for (const change of changes) {
        others.set(change.path, { ...(others.get(change.path) ?? change), after: change.after });
      }
    }
  }

  async #checkpoint(run: Caller, checkout: Checkout, tree?: string): Promise<void> {
    const { history } = this.#deps;
    const prompt = run.conversation.findLast(
      (event) => event.type === 'message' && ['person', 'parent'].includes(event.message.from),
    );
    const id = `${run.session.id}/${prompt?.index}`;
    if (!checkout.repository || history.hasCheckpoint(id)) return;
    history.checkpoint(run.session, checkout, id, tree ?? (await snapshot(checkout, { warm: true })));
  }

  async #watchFiles(run: Caller, span: Span, paths: string[]): Promise<Span['finish']> {
    const { checkout, stamps } = span;
    await this.#checkpoint(run, checkout);
    const versions = this.#versions.get(run.session.id) ?? new FileVersions();
    this.#versions.set(run.session.id, versions);
    for (const full of paths.map((path) => join(checkout.root, path))) stamps.set(full, stampOf(full));
    const was = await versions.of(checkout, paths);
    const writtenAt = (path: string): number | undefined => firstNonFolder(checkout.root, path)?.stats.mtimeMs;
    const times = new Map(paths.map((path) => [path, writtenAt(path)]));
    return async () => {
      const now = await versions.of(checkout, paths);
      // The person's editor may have saved between the two looks, and their lines would pass for the agent's.
      if ([...stamps].some(([full, stamp]) => stampOf(full) !== stamp)) span.crowded = true;
      const touched = paths.filter((path) => !was.get(path) && writtenAt(path) !== times.get(path));
      this.#deps.worktrees.note(run.session, 'created', touched);
      const changes = [...now]
        .map(([path, after]) => ({ path, before: was.get(path) ?? null, after }))
        .filter(({ before, after }) => before !== after);
      // A file that is ignored, or in a nested repository, has changed although git has no version of it.
      return changes.length > 0 || touched.length > 0 ? changes : undefined;
    };
  }

  async #watchAll(run: Caller, checkout: Checkout): Promise<Span['finish']> {
    if (!checkout.repository) return async () => undefined;
    const large = { was: new Map<string, string>(), now: new Map<string, string>() };
    const stampInto =
      (stamps: Map<string, string>) =>
      (paths: string[]): void => {
        for (const path of paths) stamps.set(path, stampOf(join(checkout.root, path)));
      };
    const was = await snapshot(checkout, { warm: true, onLeftOut: stampInto(large.was) });
    await this.#checkpoint(run, checkout, was);
    return async () => {
      const now = await snapshot(checkout, { since: was, warm: true, onLeftOut: stampInto(large.now) });
      stampInto(large.now)([...large.was.keys()]);
      const unkept = [...large.now].flatMap(([path, stamp]) => (large.was.get(path) === stamp ? [] : [path]));
      if (unkept.length > 0) {
        const text = `Rewind leaves out files over ${megabytes(MAX_SNAPSHOT_BYTES)}, so it cannot take back the changes to ${listOf(unkept)}.`;
        run.warnOnce(text, text);
      }
      // Where a large file shrank or went, git's last version of it is not what the command found.
      const changes = (await changesBetween(checkout, was, now)).filter(({ path }) => !large.was.has(path));
      return changes.length > 0 || unkept.length > 0 ? changes : undefined;
    };
  }
}
