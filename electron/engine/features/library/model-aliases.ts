import type { ProviderModels } from '#shared/api/models.ts';
import { rethrowBug } from '#shared/errors.ts';
import type { SessionSeed } from '#shared/session.ts';
import type { Config } from '../../config/config.ts';
import type { Models } from '../../sessions/model/models.ts';
import type { Store } from '../../store/store.ts';

/** How soon a provider that gave no list is asked again. */
const RETRY_MS = 30_000;

function isOf(family: string, id: string): boolean {
  return new RegExp(`(^|/)${family}$|claude\\b.*\\b${family}\\b`, 'i').test(id);
}

/** Such as "4.5" for `claude-sonnet-4-5-20250929` and "3.7" for `claude-3.7-sonnet`. */
function versionOf(id: string): string {
  return (id.replace(/\d{4}-\d\d-\d\d|[-:]v\d.*/g, '').match(/(?<!\d)\d\d?(?![\dmk])/g) ?? []).join('.');
}

/** The newest of the family, at the preferred provider if that has one. Of two variants, the plainer name. */
export function modelOfFamily(family: string, lists: ProviderModels[], preferred?: string): string | undefined {
  const ordered = lists.toSorted((a, b) => Number(b.provider === preferred) - Number(a.provider === preferred));
  return ordered.flatMap(({ provider, models }) =>
    models
      .map(({ id }) => id)
      .filter((id) => isOf(family, id))
      .sort((a, b) => versionOf(b).localeCompare(versionOf(a), 'en', { numeric: true }) || a.length - b.length)
      .map((id) => `${provider}/${id}`),
  )[0];
}

/** Gives a new session the model that its agent's alias means, unless somebody chose another. */
export class ModelAliases {
  readonly #deps: { store: Store; config: Config; models: Models };
  /** A wide fan-out asks the providers once. */
  readonly #lists = new Map<string, Promise<ProviderModels[]>>();

  constructor(deps: { store: Store; config: Config; models: Models }) {
    this.#deps = deps;
  }

  forget(): void {
    this.#lists.clear();
  }

  async apply(family: string, seed: SessionSeed): Promise<void> {
    const { store, config, models } = this.#deps;
    const { project, parentId } = seed;
    const parent = parentId ? store.get(parentId) : undefined;
    if (seed.model !== parent?.model || isOf(family, seed.model ?? config.settings(project).model ?? '')) return;
    const listing = this.#lists.get(project) ?? models.list(project);
    this.#lists.set(project, listing);
    const lists = await listing;
    const model = modelOfFamily(family, lists, seed.provider);
    if (!model && lists.some(({ error }) => error)) setTimeout(() => this.#lists.delete(project), RETRY_MS).unref();
    // One that cannot be run, as without a price under a dollar budget, leaves the parent's.
    const provider =
      model && (await models.check(project, model, parent && store.get(parent.treeId).budget).catch(rethrowBug));
    if (provider) Object.assign(seed, { model, provider, effort: parent ? undefined : seed.effort });
  }
}
