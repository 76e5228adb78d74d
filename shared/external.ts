/** Ties a session to its counterpart in an external agent. */
export interface ExternalLink {
  remoteSessionId: string;
  /** The working folder on another machine, for an agent that runs there. */
  remoteFolder?: string;
}

export const MAX_ENTRANTS = 6;
