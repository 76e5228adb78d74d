import type { Sessions } from '../../sessions/sessions.ts';
import type { Store } from '../../store/store.ts';
import { collisionText } from './prompts.ts';

/** Tells a parent, at its next step, of each collision between its children. It is never woken for one. */
export function tellOfCollisions(store: Store, sessions: Sessions): void {
  const told = new Set<string>();
  store.onEvent((event) => {
    if (event.type !== 'set' || event.fact.key !== 'collisions') return;
    const one = store.find(event.sessionId);
    for (const { sessionId, files } of event.fact.value ?? []) {
      const other = store.find(sessionId);
      const key = [...[event.sessionId, sessionId].sort(), ...files].join('\0');
      if (!one?.parentId || other?.parentId !== one.parentId || told.has(key)) continue;
      told.add(key);
      const [title, text] = ['Told of a collision between its subagents', collisionText(one, other, files)];
      sessions.post(one.parentId, { from: 'engine', topic: 'collision', title, text, quiet: true });
    }
  });
}
