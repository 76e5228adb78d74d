/** Each browser and system also claims to be those after it. */
const BROWSERS = { Edge: /Edg/, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /Safari/ };
const SYSTEMS = { iPhone: /iPhone/, iPad: /iPad/, Android: /Android/, Windows: /Windows/, Mac: /Mac/, Linux: /Linux/ };

/** Such as "Safari on iPhone". */
export function deviceName(userAgent = ''): string {
  const first = (signs: Record<string, RegExp>): string | undefined =>
    Object.entries(signs).find(([, sign]) => sign.test(userAgent))?.[0];
  return [first(BROWSERS) ?? 'A browser', first(SYSTEMS)].filter(Boolean).join(' on ');
}
