/** The longest message that a person can send, in characters. */
export const MAX_PROMPT_CHARS = 1_000_000;
/** Worded on demand, since the first number that is formatted loads the locale's data, which would slow every start. */
export const PROMPT_TOO_LONG = {
  error: (): string => `can be at most ${MAX_PROMPT_CHARS.toLocaleString('en')} characters long`,
};
export const MAX_IMAGES = 8;
/** As an image comes. The engine makes it small enough for providers. */
export const MAX_IMAGE_BYTES = 25 * 1024 * 1024;
export const MAX_TASKS = 500;
