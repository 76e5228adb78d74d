// Where the page comes from, and all that it may not do.
import { readFile } from 'node:fs/promises';
import { extname, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { app, protocol, session, shell } from 'electron';
import { Fault, rethrowBug } from '#shared/errors.ts';

const SCHEME = 'coppice';
const ORIGIN = `${SCHEME}://app`;
export const PAGE_URL = `${ORIGIN}/index.html`;
const FILES = fileURLToPath(new URL('./renderer', import.meta.url));

const POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  // The terminal and the accessible widgets write style elements.
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "font-src 'self' data:",
  "connect-src 'self'",
  "worker-src 'self' blob:",
  'frame-src coppice-artifact:',
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

const MEDIA_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.woff2': 'font/woff2',
  '.wasm': 'application/wasm',
};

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
  const path = join(FILES, new URL(url).pathname);
  const body = isAppPage(url) && path.startsWith(FILES + sep) && (await readFile(path).catch(rethrowBug));
  if (!body) return new Response(null, { status: 404 });
  return new Response(new Uint8Array(body), {
    headers: {
      'content-type': MEDIA_TYPES[extname(path)] ?? 'application/octet-stream',
      'content-security-policy': POLICY,
      'x-content-type-options': 'nosniff',
    },
  });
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

/** Other schemes can start programs, and links come from models. */
export async function openLink(link: string): Promise<void> {
  const url = URL.canParse(link) ? new URL(link) : undefined;
  if (!url || !['http:', 'https:', 'mailto:'].includes(url.protocol)) {
    throw new Fault('Only http, https and mailto links can be opened.', 'usage');
  }
  await shell.openExternal(url.href);
}
