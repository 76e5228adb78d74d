import { Fault } from './errors.ts';

/** Other schemes can start programs, and links come from models. */
export function checkedLink(link: string): string {
  const url = URL.canParse(link) ? new URL(link) : undefined;
  if (url && ['http:', 'https:', 'mailto:'].includes(url.protocol)) return url.href;
  throw new Fault('Only http, https and mailto links can be opened.', 'usage');
}
