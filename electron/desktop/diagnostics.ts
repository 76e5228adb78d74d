import { release } from 'node:os';
import { app } from 'electron';
import type { Session } from '#shared/session.ts';
import manifest from '../../package.json' with { type: 'json' };
import type { Host } from '../engine/base/host.ts';
import type { Log } from '../engine/base/log.ts';

/** What a bug report needs. It holds no transcript and no settings. */
export function diagnostics(host: Host, log: Log, sessions: Session[]): string {
  const { electron, chrome, node } = process.versions;
  const states = new Map<string, number>();
  for (const { status } of sessions) states.set(status.kind, (states.get(status.kind) ?? 0) + 1);
  const lines = [
    `Coppice ${manifest.version} (${app.isPackaged ? 'installer' : 'npm'})`,
    `Electron ${electron}, Chromium ${chrome}, Node ${node}`,
    `System: ${process.platform} ${release()} ${process.arch}`,
    `Data: ${host.folders.data}`,
    `Saved keys are encrypted: ${host.keys.encrypted() ? 'yes' : 'no'}`,
    `Sessions: ${[...states].map(([kind, count]) => `${count} ${kind}`).join(', ') || 'none'}`,
    '',
    log.tail(200),
  ];
  return lines.join('\n').replaceAll(host.folders.user, '~');
}
