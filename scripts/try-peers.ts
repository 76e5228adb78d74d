// `npm run test:peers`: real OpenCode and Qwen Code as children of one lead, against the scripted model.
import { join } from 'node:path';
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
    async (stage, engine, sessionId) => {
      const { store } = engine.core;
      const { model } = stage;
      initRepository(stage, { 'README.md': 'A project.\n' });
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
        confirm(`${name} kept to its worktree`, !stage.has(`${name}.txt`));
      }

      for (const { id, agent } of store.children(sessionId)) {
        await engine.call('sessions.send', { sessionId: id, text: 'Think on.' });
        await until(
          `${agent} to start again`,
          () => told(`Work as ${agent}.`, 'Think on.') && store.get(id).status.kind === 'working',
        );
        await engine.call('sessions.send', { sessionId: id, text: 'Change course.' });
        await supervise(engine, sessionId);
        const retold = store.events(id, 'reply').filter(({ reply }) => reply.text.includes('has finished')).length > 1;
        const steered = told(`state="final">\n${agent} changed course`) && store.events(id, 'notice').length === 0;
        confirm(`${agent} reloaded its session in a new process, and was steered in mid-turn`, steered && !retold);
      }

      const landing = [landChanges()];
      model.script(() => landing.shift());
      await engine.call('sessions.send', { sessionId, text: 'Land it.' });
      await supervise(engine, sessionId);
      for (const [name] of peers) confirm(`the work of ${name} landed`, stage.has(`${name}.txt`));
    },
  );
});
