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
