import { release } from 'node:os';
import { app } from 'electron';
import manifest from '../../package.json' with { type: 'json' };
import type { Log } from '../engine/base/log.ts';
import type { Engine } from '../engine/engine.ts';

/** What a bug report needs. It holds no transcript and no settings. */
export function diagnostics({ core }: Engine, log: Log): string {
  const { electron, chrome, node } = process.versions;
  const states = new Map<string, number>();
  for (const { status } of core.store.all()) states.set(status.kind, (states.get(status.kind) ?? 0) + 1);
  const lines = [
    `Coppice ${manifest.version} (${app.isPackaged ? 'installer' : 'npm'})`,
    `Electron ${electron}, Chromium ${chrome}, Node ${node}`,
    `System: ${process.platform} ${release()} ${process.arch}`,
    `Data: ${core.host.folders.data}`,
    `Saved keys are encrypted: ${core.host.keys.encrypted() ? 'yes' : 'no'}`,
    `Sessions: ${[...states].map(([kind, count]) => `${count} ${kind}`).join(', ') || 'none'}`,
    '',
    log.tail(200),
  ];
  return lines.join('\n').replaceAll(core.host.folders.user, '~');
}
