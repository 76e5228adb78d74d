/** Text and reasoning of one reply, in characters. */
export const MAX_REPLY_CHARS = 2_000_000;
/** The arguments of one call, in characters. */
export const MAX_ARGUMENT_CHARS = 2_000_000;
export const MAX_CALLS = 1024;
/** One response as it comes over the wire, where framing is often fifty times the text. */
export const MAX_RESPONSE_BYTES = 64 * 1024 * 1024;
