import type * as acp from '@agentclientprotocol/sdk';
import { Signal } from '../../base/signal.ts';

/** What an agent says of a session, and that the session has set one of its own subagents to work. */
export type Heard = acp.SessionUpdate | { sessionUpdate: 'delegated'; sessionId: string; title: string };

export interface Audience {
  hear(update: Heard): void;
  /** `withdrawn` aborts when the agent no longer wants an answer, or is gone. */
  permit(request: acp.RequestPermissionRequest, withdrawn: AbortSignal): Promise<acp.RequestPermissionResponse>;
}

export const UNANSWERED: acp.RequestPermissionResponse = { outcome: { outcome: 'cancelled' } };

/** An agent does not wait for our runs to start, so what it says of a session is kept until one listens. */
export class Feed implements Audience {
  #audience: Audience | undefined;
  readonly #held: Heard[] = [];
  readonly #attached = new Signal();

  attach(audience: Audience): void {
    this.#audience = audience;
    for (const update of this.#held.splice(0)) audience.hear(update);
    this.#attached.emit();
  }

  detach(): void {
    this.#audience = undefined;
  }

  hear(update: Heard): void {
    if (this.#audience) this.#audience.hear(update);
    else this.#held.push(update);
  }

  async permit(request: acp.RequestPermissionRequest, withdrawn: AbortSignal): Promise<acp.RequestPermissionResponse> {
    if (!this.#audience) await this.#attached.next(withdrawn);
    return this.#audience?.permit(request, withdrawn) ?? UNANSWERED;
  }
}
