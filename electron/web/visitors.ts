import type { WebSocket } from 'ws';
import { z } from 'zod';
import type { Opening } from '#shared/api/desktop.ts';
import type { DevicesView } from '#shared/api/devices.ts';
import type { Returned } from '#shared/api/index.ts';
import { messageOf } from '#shared/errors.ts';
import { CLOSE_UNPAIRED, HEARTBEAT_MS } from '#shared/wire.ts';
import manifest from '../../package.json' with { type: 'json' };
import type { Host } from '../engine/base/host.ts';
import { KEY_REMOVED, type Secrets } from '../engine/base/secrets.ts';
import type { Engine } from '../engine/engine.ts';
import { answer, type HostHandlers } from '../page/answer.ts';
import type { Devices } from './devices.ts';
import { Visitor } from './visitor.ts';

export interface VisitorDeps {
  engine: Engine;
  log: Host['log'];
  secrets: Secrets;
  devices: Devices;
  /** The folder that a page opens on while that has no sessions. */
  project?: string;
  /** The list of devices, or which of them are online, has changed. */
  onChange?(): void;
}

const FAREWELL_MS = 200;
const HOLDS_A_KEY = 'This setting holds a key, which a browser is never sent. Change it in the settings file.';
const inProject = z.object({ project: z.string().optional() }).catch({});

/** The pages of paired browsers. */
export class Visitors {
  readonly #deps: VisitorDeps;
  readonly #address: string;
  readonly #byPageId = new Map<string, Visitor>();
  readonly #clock = setInterval(() => this.#beat(), HEARTBEAT_MS).unref();
  readonly #unsubscribe: () => void;

  constructor(deps: VisitorDeps, address: string) {
    this.#deps = deps;
    this.#address = address;
    this.#unsubscribe = deps.engine.subscribe((push) => {
      for (const { feed } of this.#byPageId.values()) feed.add(push);
    });
  }

  /** A page is told that it is unpaired by the close code, since a browser hides the status of a refused upgrade. */
  admit(socket: WebSocket, credential: string, pageId: string): void {
    const deviceId = this.#deps.devices.idOf(credential);
    const known = this.#byPageId.get(pageId);
    if (!deviceId || (known && known.deviceId !== deviceId)) {
      socket.close(CLOSE_UNPAIRED);
      // A stranger is not read from, so its reply to the close is never heard.
      socket.pause();
      setTimeout(() => socket.terminate(), FAREWELL_MS);
      return;
    }
    const visitor: Visitor =
      known ?? new Visitor(deviceId, this.#deps.secrets, (name, input) => this.#answer(visitor, name, input));
    this.#byPageId.set(pageId, visitor);
    visitor.connect(socket);
    socket.on('close', () => this.changed());
    this.changed();
  }

  isOnline(pageId: string): boolean {
    return this.#byPageId.get(pageId)?.online ?? false;
  }

  onlineDevices(): Set<string> {
    return new Set([...this.#byPageId.values()].filter(({ online }) => online).map(({ deviceId }) => deviceId));
  }

  /** Turns revoked devices away, and tells the rest. */
  changed(): void {
    this.#sweep();
    for (const { feed } of this.#byPageId.values()) feed.add({ type: 'stale', topic: 'devices' });
    this.#deps.onChange?.();
  }

  close(): void {
    clearInterval(this.#clock);
    this.#unsubscribe();
    for (const visitor of this.#byPageId.values()) visitor.close();
    this.#byPageId.clear();
  }

  #sweep(): void {
    let paired: string[] = [];
    try {
      paired = this.#deps.devices.read().devices.map(({ id }) => id);
    } catch (error) {
      this.#deps.log('warn', messageOf(error));
    }
    for (const [pageId, visitor] of this.#byPageId) {
      if (paired.includes(visitor.deviceId) && !visitor.forgotten) continue;
      visitor.close(CLOSE_UNPAIRED);
      this.#byPageId.delete(pageId);
    }
  }

  /** Another process may have revoked a device. */
  #beat(): void {
    this.#sweep();
    for (const visitor of this.#byPageId.values()) visitor.beat();
  }

  async #answer(visitor: Visitor, name: string, input: unknown): Promise<Returned<unknown>> {
    const { engine, log, secrets, devices } = this.#deps;
    // A form that was filled in without its key would save the gap over it.
    if (name === 'settings.set' && JSON.stringify(input ?? '').includes(KEY_REMOVED))
      return { ok: false, kind: 'usage', message: HOLDS_A_KEY };
    const handlers: Partial<HostHandlers> = {
      'desktop.opening': () => this.#opening(),
      'desktop.watch': ({ sessionIds }) => visitor.feed.watch(sessionIds),
      'devices.list': () => ({ address: this.#address, devices: listDevices(devices, this, visitor.deviceId) }),
      'devices.invite': () => devices.invite(this.#address),
      'devices.revoke': ({ id }) => {
        devices.revoke(id);
        this.changed();
      },
    };
    const returned = await answer({ engine, log, secrets, handlers }, name, input);
    if (returned.ok && /^(settings|mcp|models|external)\./.test(name)) secrets.learn(inProject.parse(input).project);
    return returned;
  }

  async #opening(): Promise<Opening> {
    const { engine, project } = this.#deps;
    const isNew = project && !(await engine.call('sessions.list', {})).some((session) => session.project === project);
    return { version: manifest.version, project: isNew ? project : undefined };
  }
}

export function listDevices(devices: Devices, visitors: Visitors | undefined, ownId?: string): DevicesView['devices'] {
  const online = visitors?.onlineDevices();
  return devices
    .read()
    .devices.map(({ id, name, pairedAt }) => ({ id, name, pairedAt, online: !!online?.has(id), own: id === ownId }));
}
