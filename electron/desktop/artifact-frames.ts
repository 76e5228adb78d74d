import type { WebContents } from 'electron';
import { ARTIFACT_SCHEME } from '#shared/artifacts.ts';
import { messageOf } from '#shared/errors.ts';
import type { Engine } from '../engine/engine.ts';
import { artifactPage } from '../page/artifact-page.ts';

/** Nothing can listen on port 0, so this refuses whatever gets past the page's policy. Loopback is not exempt. */
const DEAD_END = { proxyRules: 'http://127.0.0.1:0', proxyBypassRules: '<-loopback>' };

/** Serves artifacts to the window's frames, and keeps those frames off the network. */
export function hostArtifacts(contents: WebContents, engine: Pick<Engine, 'call'>): void {
  const { session } = contents;
  // UDP is the one thing that a proxy does not catch.
  contents.setWebRTCIPHandlingPolicy('disable_non_proxied_udp');
  contents.on('will-frame-navigate', (event) => {
    if (event.isMainFrame) return;
    const byWindow = event.initiator === contents.mainFrame;
    if (!byWindow || !event.url.startsWith(`${ARTIFACT_SCHEME}:`)) event.preventDefault();
  });

  if (session.protocol.isProtocolHandled(ARTIFACT_SCHEME)) return;
  let cutOff: Promise<void> | undefined;
  session.protocol.handle(ARTIFACT_SCHEME, async ({ url }) => {
    try {
      // Not before it is needed: the spell checker downloads its dictionaries through this session.
      cutOff ??= session.setProxy(DEAD_END);
      await cutOff;
      const [, artifactId = '', version] = new URL(url).pathname.split('/');
      const { format, content } = await engine.call('artifacts.read', { artifactId, version: Number(version) });
      return artifactPage(format, content);
    } catch (error) {
      return new Response(messageOf(error), { status: 404, headers: { 'content-type': 'text/plain; charset=utf-8' } });
    }
  });
}
