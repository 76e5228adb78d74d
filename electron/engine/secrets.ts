/** Shorter values, such as the dummy keys that local servers take, would blank out ordinary words. */
const MIN_LENGTH = 8;

/** The keys that this process knows of, so that they can be kept out of everything it writes or starts. */
export class Secrets {
  readonly #values = new Set<string>();

  add(value: string | undefined): void {
    if (value && value.length >= MIN_LENGTH) this.#values.add(value);
  }

  has(value: string): boolean {
    return this.#values.has(value);
  }

  /** A copy of JSON data, with keys removed from all of its text. */
  redactAll<Data>(data: Data): Data {
    return data && JSON.parse(this.redact(JSON.stringify(data)));
  }

  redact(text: string): string {
    let clean = text;
    for (const value of this.#values) clean = clean.replaceAll(value, '[key removed]');
    return clean;
  }
}
