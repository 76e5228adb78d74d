/** Marks a session as an external agent's, and ties it to its counterpart there. */
export interface ExternalLink {
  /** Missing until the agent has first started. */
  remoteSessionId?: string;
  /** The working folder on another machine, for an agent that runs there. */
  remoteFolder?: string;
  /** The running total that the agent last gave for that session. */
  reportedUsd?: number;
}

export const MAX_ENTRANTS = 6;

/** In an agent's capabilities, under `_meta`: it takes a further prompt in mid-turn, and ends both prompts together. */
export const STEERING = 'coppice/steering';
