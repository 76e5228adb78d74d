/** Shorter values, such as the dummy keys that local servers take, would blank out ordinary words. */
const MIN_LENGTH = 8;
/** The longer dummies that local servers' manuals suggest. Hiding `lm-studio` would also drop a `PATH` that holds it. */
const DUMMY =
  /^(sk-)?(lm.?studio|llama.?cpp|not.?(needed|required|used)|no.?key(.?(needed|required))?|(dummy|fake|your).?(api.?)?key|placeholder|anything|whatever)$/i;

export const KEY_REMOVED = '[key removed]';

/** The keys that this process knows of, so that they can be kept out of everything it writes or starts. */
export class Secrets {
  readonly #values = new Set<string>();

  readonly #sources: ((project: string | undefined) => void)[] = [];

  /** `source` adds the keys that a project's settings hold. */
  addSource(source: (project: string | undefined) => void): void {
    this.#sources.push(source);
  }

  /** Asks every source. Call it before a run, and before any program is started. */
  learn(project: string | undefined): void {
    for (const source of this.#sources) source(project);
  }

  add(value: string | undefined): void {
    if (value && value.length >= MIN_LENGTH && !DUMMY.test(value)) this.#values.add(value);
  }

  /** A copy of JSON data, with keys removed from all of its text. */
  redactAll<Data>(data: Data): Data {
    return data && JSON.parse(this.redact(JSON.stringify(data)));
  }

  redact(text: string): string {
    let clean = text;
    for (const value of this.#values) clean = clean.replaceAll(value, KEY_REMOVED);
    return clean;
  }
}
