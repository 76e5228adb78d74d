import { createHash, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { sharingSchema } from '#shared/api/devices.ts';
import { Fault, messageOf } from '#shared/errors.ts';
import { PAIR_KEY } from '#shared/wire.ts';
import { newId } from '../engine/base/ids.ts';

const LINK_MS = 5 * 60_000;

const fileSchema = z.object({
  /** Where the latest server could be reached. */
  address: z.string().optional(),
  sharing: sharingSchema.extend({ on: z.boolean() }).optional(),
  links: z.array(z.object({ hash: z.string(), expiresAt: z.number() })).default([]),
  devices: z.array(z.object({ id: z.string(), name: z.string(), hash: z.string(), pairedAt: z.number() })).default([]),
});
type Saved = z.infer<typeof fileSchema>;

const newSecret = (): string => randomBytes(24).toString('base64url');
const hashOf = (secret: string): string => createHash('sha256').update(secret).digest('hex');

/** Paired browsers and open links, in `devices.json`. It holds only hashes, and is read anew each time, since processes share it. */
export class Devices {
  readonly #path: string;

  constructor(dataFolder: string) {
    this.#path = join(dataFolder, 'devices.json');
  }

  read(): Saved {
    try {
      return fileSchema.parse(existsSync(this.#path) ? JSON.parse(readFileSync(this.#path, 'utf8')) : {});
    } catch (error) {
      throw new Fault(`Cannot read ${this.#path}: ${messageOf(error)} Delete it, and pair again.`, 'settings');
    }
  }

  update(change: (saved: Saved) => Partial<Saved>): void {
    const saved = this.read();
    const draft = `${this.#path}.${process.pid}`;
    mkdirSync(dirname(draft), { recursive: true });
    writeFileSync(draft, JSON.stringify({ ...saved, ...change(saved) }, null, 2), { mode: 0o600, flush: true });
    renameSync(draft, this.#path);
  }

  invite(address: string): { link: string; expiresAt: number } {
    const [code, expiresAt] = [newSecret(), Date.now() + LINK_MS];
    this.update(() => ({ links: [...this.#openLinks(), { hash: hashOf(code), expiresAt }] }));
    return { link: `${address}/#${PAIR_KEY}=${code}`, expiresAt };
  }

  /** Uses the link up, and returns the new device's credential. */
  pair(code: string, name: string): string | undefined {
    const open = this.#openLinks();
    const links = open.filter(({ hash }) => hash !== hashOf(code));
    if (links.length === open.length) return undefined;
    const credential = newSecret();
    const device = { id: newId('device'), name, hash: hashOf(credential), pairedAt: Date.now() };
    this.update(({ devices }) => ({ links, devices: [...devices, device] }));
    return credential;
  }

  idOf(credential: string): string | undefined {
    return this.read().devices.find(({ hash }) => hash === hashOf(credential))?.id;
  }

  revoke(id: string): void {
    this.update(({ devices }) => ({ devices: devices.filter((device) => device.id !== id) }));
  }

  #openLinks(): Saved['links'] {
    return this.read().links.filter(({ expiresAt }) => expiresAt > Date.now());
  }
}
