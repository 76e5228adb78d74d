/** What a server can object to, and how its refusal reads. The first that matches is tried first. */
const OBJECTIONS = {
  stream_options: /stream_options|include_usage/,
  max_tokens: /max_completion_tokens/,
  reasoning_effort: /reasoning[._ ]effort/i,
  reasoning_summary: /reasoning\.summary|reasoning summar/i,
  reasoning_details: /reasoning_details/,
  extra_content: /extra_content/,
  include: /encrypted content is not supported|["'`]include["'`]/i,
  reasoning: /reasoning|encrypted[_ ]content/i,
  prompt_cache_key: /prompt_cache_key/,
  tool_choice: /tool[_ ]choice/i,
  freeform: /\bcustom\b|custom_tool/i,
  images: /image|vision|multi-?modal/i,
  /** Roles must alternate: no user turn straight after another, or after a tool result. */
  turn_order: /alternat|\buser\b.{0,40}\b(after|follow)|successive|consecutive|expected last role|message order/i,
};

export type Quirk = keyof typeof OBJECTIONS;
export const QUIRKS = Object.keys(OBJECTIONS) as Quirk[];

/** The things that a refusal may be about, likeliest first. */
export function suspects(said: string): Quirk[] {
  return QUIRKS.filter((quirk) => OBJECTIONS[quirk].test(said));
}

/** Whether a refusal speaks of the model. An image or a piece of reasoning may only have been damaged. */
export function isLasting(quirk: Quirk): boolean {
  return quirk !== 'images' && quirk !== 'reasoning';
}
