import type { ArtifactFormat } from '#shared/artifacts.ts';

/** `sandbox` gives the page an origin of its own, and forbids forms, pop-ups, downloads and dialogs. */
const POLICY = [
  "default-src 'none'",
  "script-src 'unsafe-inline' 'unsafe-eval'",
  "style-src 'unsafe-inline'",
  'img-src data: blob:',
  'media-src data: blob:',
  'font-src data:',
  "form-action 'none'",
  "base-uri 'none'",
  'sandbox allow-scripts',
].join('; ');

/** No content policy covers WebRTC. A link that leads away would be refused, and leave the frame blank. */
const PRELUDE = `<script>
delete window.RTCPeerConnection;
delete window.webkitRTCPeerConnection;
addEventListener('click', (event) => event.target.closest?.('a[href]:not([href^="#"])') && event.preventDefault());
</script>`;

const BASE_STYLE: Record<'svg' | 'page', string> = {
  svg: 'body{margin:0;padding:16px;box-sizing:border-box;min-height:100vh;display:flex;align-items:center;justify-content:center}body>svg{max-width:100%;height:auto}',
  page: ':where(html){font-family:system-ui,sans-serif}',
};

export function artifactPage(format: ArtifactFormat, content: string): Response {
  const style = BASE_STYLE[format === 'svg' ? 'svg' : 'page'];
  return new Response(`<!doctype html>${PRELUDE}<style>${style}</style>${content}`, {
    headers: {
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': POLICY,
      'x-dns-prefetch-control': 'off',
      'cache-control': 'no-store',
    },
  });
}
