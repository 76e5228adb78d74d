import type { Effort } from '#shared/settings.ts';

const EFFORT = /effort/i;

/** What a server can object to, and how its refusal reads. The first that matches is tried first. */
const OBJECTIONS = {
  /** The model takes tools with reasoning only through the Responses API. */
  responses_only: /\/responses\b|responses api/i,
  stream_options: /stream_options|include_usage/,
  max_tokens: /max_completion_tokens/,
  cache_control: /cache_?control|cache_?point|prompt caching/i,
  /** Anthropic's beta features, which gateways may lack. Its refusal of stale thinking names one as the cure. */
  betas: /anthropic.beta|beta (flag|header)|block_binding\W+(extra|unknown|unexpected)/i,
  /** Thinking cannot start in the middle of a turn, as after a change of effort or model. */
  thinking_late: /must start with a thinking block/i,
  thinking_display: /thinking\.(\w+\.)?display/,
  /** The model wants the other one of adaptive thinking and a thinking budget. */
  thinking_type: /thinking\.type|adaptive/i,
  effort_max: EFFORT,
  effort_xhigh: EFFORT,
  effort_none: EFFORT,
  effort_minimal: EFFORT,
  reasoning_effort: /effort|output_config|not support thinking|\bthinking\W+(is not supported|extra inputs)/i,
  reasoning_summary: /reasoning\.summary|reasoning summar/i,
  /** Every reply must have `reasoning_content`, if only an empty one. */
  reasoning_required:
    /reasoning_content.{0,60}\b(must|missing|required)|(missing|requires?)\b.{0,40}reasoning_content/i,
  /** Every reply with calls must have a signature, also one that another model made. */
  signature_required: /thought.?signature/i,
  reasoning_details: /reasoning_details|signature.{0,20}thinking/i,
  extra_content: /extra_content|thought.?signature/i,
  include: /encrypted content is not supported|["'`]include["'`]/i,
  reasoning: /reasoning|encrypted[_ ]content|thinking/i,
  prompt_cache_key: /prompt_cache_key/,
  tool_choice: /tool[_ ]choice/i,
  /** Call ids must be nine letters and digits. */
  call_ids: /call.?ids?\b.{0,120}(alphanumeric|a-z|length|too long|pattern)|(tool_calls\W+\d+\W+|tool_use\.)id\b/i,
  freeform: /\bcustom\b|custom_tool/i,
  /** Roles must alternate: no user turn straight after another, or after a tool result. */
  turn_order: /alternat|\buser\b.{0,40}\b(after|follow)|successive|consecutive|expected last role|message order/i,
};

export type Quirk = keyof typeof OBJECTIONS;
export const QUIRKS = Object.keys(OBJECTIONS) as Quirk[];

/** The things that a refusal may be about, likeliest first. */
export function suspects(said: string): Quirk[] {
  return QUIRKS.filter((quirk) => OBJECTIONS[quirk].test(said));
}

/** Whether a refusal speaks of the model. A piece of reasoning may only have been damaged, or have gone stale. */
export function isLasting(quirk: Quirk, quirks: ReadonlySet<Quirk>): boolean {
  if (quirk === 'extra_content') return !quirks.has('signature_required');
  return quirk !== 'reasoning' && quirk !== 'reasoning_details' && quirk !== 'thinking_late';
}

/** The effort that is nearest to the chosen one, of those that the model has not refused. */
export function takenEffort(chosen: Effort | undefined, quirks: ReadonlySet<Quirk>): Effort | undefined {
  if (quirks.has('reasoning_effort')) return undefined;
  let effort = chosen;
  if (effort === 'max' && quirks.has('effort_max')) effort = 'xhigh';
  if (effort === 'xhigh' && quirks.has('effort_xhigh')) effort = 'high';
  if (effort === 'none' && quirks.has('effort_none')) effort = 'minimal';
  if (effort === 'minimal' && quirks.has('effort_minimal')) effort = 'low';
  return effort;
}
