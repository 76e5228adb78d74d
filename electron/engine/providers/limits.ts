// How large a reply may be, and how large a text is in tokens.

/** Text and reasoning of one reply, in characters. */
export const MAX_REPLY_CHARS = 2_000_000;
/** The arguments of one call, in characters. */
export const MAX_ARGUMENT_CHARS = 2_000_000;
export const MAX_CALLS = 1024;
/** One response as it comes over the wire, where framing is often fifty times the text. */
export const MAX_RESPONSE_BYTES = 64 * 1024 * 1024;

/** About what providers charge for a large image. */
export const IMAGE_TOKENS = 1600;
/** What share of their token bound the tokens of ordinary code and prose come to. */
const USUAL_SHARE = 0.75;

/** A high estimate of a text's tokens. Words are cheap; digits, signs and other scripts are not. */
export function tokenUpperBound(text: string): number {
  let tenths = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if ((code >= 97 && code <= 122) || code === 32) tenths += 3;
    else tenths += code < 128 ? 8 : 15;
  }
  return Math.ceil(tenths / 10);
}

export function likelyTokens(tokenBound: number): number {
  return Math.round(tokenBound * USUAL_SHARE);
}
