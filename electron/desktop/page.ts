// Where the page comes from, and all that it may not do.
import { app, protocol, session, shell } from 'electron';
import { ARTIFACT_SCHEME } from '#shared/artifacts.ts';
import { checkedLink } from '#shared/links.ts';
import { pageFile } from '../page/files.ts';

const SCHEME = 'coppice';
const ORIGIN = `${SCHEME}://app`;
export const PAGE_URL = `${ORIGIN}/index.html`;

export function isAppPage(url: string): boolean {
  return url.startsWith(`${ORIGIN}/`);
}

/** Only before the app is ready. */
export function registerScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, supportFetchAPI: true, codeCache: true } },
  ]);
}

async function serve({ url }: Request): Promise<Response> {
  return isAppPage(url) ? pageFile(new URL(url).pathname, `${ARTIFACT_SCHEME}:`) : new Response(null, { status: 404 });
}

export function servePage(): void {
  const { defaultSession } = session;
  protocol.handle(SCHEME, serve);
  defaultSession.setPermissionRequestHandler((_page, _permission, decide) => decide(false));
  defaultSession.setPermissionCheckHandler(() => false);
  defaultSession.on('will-download', (event) => event.preventDefault());
  // Except on macOS, the spell checker would download its dictionaries from Google.
  if (process.platform !== 'darwin') {
    defaultSession.setSpellCheckerEnabled(false);
    defaultSession.setSpellCheckerLanguages([]);
  }
  app.on('web-contents-created', (_event, page) => {
    page.setWindowOpenHandler(() => ({ action: 'deny' }));
    page.on('will-attach-webview', (event) => event.preventDefault());
    page.on('will-navigate', (event) => {
      if (event.url !== PAGE_URL) event.preventDefault();
    });
  });
}

export async function openLink(link: string): Promise<void> {
  await shell.openExternal(checkedLink(link));
}
