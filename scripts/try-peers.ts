// `npm run test:peers`: real OpenCode and Qwen Code as children of one lead, against the scripted model.
import { join } from 'node:path';
import type { Session } from '#shared/session.ts';
import { initRepository, landChanges, waitAgents } from '#testing/repository.ts';
import { barrier, call, delegate, gate, say } from '#testing/scripted-model.ts';
import { script } from './command.ts';
import { PEERS, requireLoopbackOnly } from './peers.ts';
import { confirm, supervise, trial, until } from './trial.ts';

const peers = Object.entries(PEERS);

await script(async () => {
  requireLoopbackOnly();
  await trial(
    async ({ root, model }) =>
      Object.fromEntries(
        peers.map(([name, peer]) => {
          const home = join(root, name);
          const { argv, env } = peer.setUp({ home, url: model.url, asks: true });
          return [name, { command: argv[0], args: [...argv.slice(1), ...peer.acp], env: { ...env, HOME: home } }];
        }),
      ),
    async (scratch, engine, sessionId) => {
      const treeOf = (id: string): Promise<Session[]> => engine.call('sessions.tree', { sessionId: id });
      const { model } = scratch;
      initRepository(scratch, { 'README.md': 'A project.\n' });
      const children = peers.map(([name]) =>
        delegate(name, name, { prompt: `Work as ${name}.`, isolation: 'worktree' }),
      );
      const meet = barrier(peers.length);
      model.script(async ({ tools, step, heard }) => {
        if (tools.includes('land_changes')) return [call(...children), waitAgents()][step];
        const [who, peer] = peers.find(([name]) => heard.includes(`Work as ${name}.`)) ?? [];
        // A request without tools is for a title or the like.
        if (!peer || tools.length === 0) return undefined;
        if (heard.includes('Change course.')) return say(`${who} changed course.`);
        if (heard.includes('Think on.')) return gate().opened.then(() => undefined);
        await meet();
        return step === 0 ? call(peer.shell(`echo ${who} > ${who}.txt`)) : say(`${who} has finished.`);
      });
      const told = (...parts: string[]): boolean =>
        model.requests.some(({ heard }) => parts.every((part) => heard.includes(part)));

      await engine.call('sessions.send', { sessionId, text: 'Hand it out.' });
      const asked = await supervise(engine, sessionId);
      for (const [name] of peers) {
        confirm(`${name} met the others at the model, and reported`, told(`state="final">\n${name} has finished.`));
        confirm(`${name} asked before it ran its command`, asked.includes(`${name}: run echo ${name} > ${name}.txt`));
        confirm(`${name} kept to its worktree`, !scratch.has(`${name}.txt`));
      }

      for (const { id, agent } of (await treeOf(sessionId)).slice(1)) {
        await engine.call('sessions.send', { sessionId: id, text: 'Think on.' });
        await until(
          `${agent} to start again`,
          async () => told(`Work as ${agent}.`, 'Think on.') && (await treeOf(id))[0]?.status.kind === 'working',
        );
        await engine.call('sessions.send', { sessionId: id, text: 'Change course.' });
        await supervise(engine, sessionId);
        const events = await engine.call('transcript.events', { sessionId: id });
        const retold =
          events.filter((event) => event.type === 'reply' && event.reply.text.includes('has finished')).length > 1;
        const steered =
          told(`state="final">\n${agent} changed course`) && events.every(({ type }) => type !== 'notice');
        confirm(`${agent} reloaded its session in a new process, and was steered in mid-turn`, steered && !retold);
      }

      const landing = [landChanges()];
      model.script(() => landing.shift());
      await engine.call('sessions.send', { sessionId, text: 'Land it.' });
      await supervise(engine, sessionId);
      for (const [name] of peers) confirm(`the work of ${name} landed`, scratch.has(`${name}.txt`));
    },
  );
});
