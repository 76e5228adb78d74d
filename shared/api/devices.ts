import { z } from 'zod';
import { method } from './method.ts';

/** A browser that has been paired. */
export interface Device {
  id: string;
  name: string;
  pairedAt: number;
  online: boolean;
  /** It is the one that asks. */
  own: boolean;
}

export const sharingSchema = z.object({
  port: z.int('A port is a whole number.').min(0, 'A port cannot be negative.').max(65_535, 'A port is at most 65535.'),
  /** Where browsers reach the server, if something such as Tailscale stands in front of it. */
  url: z.url({ protocol: /^https$/, error: 'The address must start with https://.' }).optional(),
});
export type Sharing = z.infer<typeof sharingSchema>;

export const DEFAULT_PORT = 7317;

export interface DevicesView {
  /** Where browsers reach the server. Missing while it is off. */
  address?: string;
  /** How the desktop app was last asked to serve. A browser is not told, since it cannot change that. */
  sharing?: Sharing;
  devices: Device[];
}

export const deviceMethods = {
  'devices.list': method(() => z.object({})).returns<DevicesView>(),
  /** A new link, which pairs one browser. */
  'devices.invite': method(() => z.object({})).returns<{ link: string; expiresAt: number }>(),
  'devices.revoke': method(() => z.object({ id: z.string() })).returns(),
  /** Switches the desktop app's server on or off, now and at its next start. */
  'devices.share': method(() => sharingSchema.extend({ on: z.boolean() })).returns(),
};
