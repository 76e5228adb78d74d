/** The longest message that a person can send, in characters. */
export const MAX_PROMPT_CHARS = 1_000_000;
export const MAX_IMAGES = 8;
/** As an image comes. The engine makes it small enough for providers. */
export const MAX_IMAGE_BYTES = 25 * 1024 * 1024;
export const MAX_TASKS = 500;
