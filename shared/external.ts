/** Ties a session to its counterpart in an external agent. */
export interface ExternalLink {
  remoteSessionId: string;
}
