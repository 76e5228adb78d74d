import { Fault } from '#shared/errors.ts';
import type { Image } from '#shared/messages.ts';
import type { Session } from '#shared/session.ts';
import { contributions, type SlashCommand } from '../feature.ts';
import { call } from '../state/bridge.ts';
import { parseCommand } from './trigger.ts';

/** The window's own slash command that `text` calls for. The engine expands all others. */
export function commandIn(text: string): SlashCommand | undefined {
  const name = parseCommand(text)?.name;
  return contributions('slashCommands').find((command) => command.name === name);
}

export async function submit(session: Session, text: string, images: Image[]): Promise<void> {
  const command = commandIn(text);
  if (!command)
    await call('sessions.send', { sessionId: session.id, text, images: images.length > 0 ? images : undefined });
  else if (images.length > 0) throw new Fault(`/${command.name} takes no images. Send them in a message of their own.`);
  else await command.run(session, parseCommand(text)?.args ?? '');
}
