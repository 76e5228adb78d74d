import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { Fault, messageOf } from '#shared/errors.ts';
import type { KeyStore } from './host.ts';

/** The system's key protection, which only the window's process can reach. */
export interface Cipher {
  available(): boolean;
  seal(text: string): Buffer;
  unseal(bytes: Buffer): string;
}

const fileSchema = z.record(z.string(), z.union([z.object({ sealed: z.base64() }), z.object({ plain: z.string() })]));
type Entries = z.infer<typeof fileSchema>;

/** Saved keys, in `keys.json`. Without a cipher, sealed keys read as missing and new ones are saved as they are. */
export function openKeyFile(dataFolder: string, cipher?: Cipher): KeyStore {
  const path = join(dataFolder, 'keys.json');
  const unsealed = new Map<string, string>();

  function read(): Entries {
    if (!existsSync(path)) return {};
    try {
      return fileSchema.parse(JSON.parse(readFileSync(path, 'utf8')));
    } catch (error) {
      // A parser's message quotes the text around the fault, which here is a key.
      const cause = error instanceof Error && 'code' in error ? messageOf(error) : 'it is damaged';
      throw new Fault(`Cannot read ${path}: ${cause}. Fix it, or delete it and enter the keys again.`, 'settings');
    }
  }

  function unseal(sealed: string): string | undefined {
    try {
      if (!unsealed.has(sealed) && cipher?.available()) {
        unsealed.set(sealed, cipher.unseal(Buffer.from(sealed, 'base64')));
      }
    } catch {
      // Sealed by another keyring. It stays in the file, in case that one comes back.
    }
    return unsealed.get(sealed);
  }

  return {
    encrypted: () => cipher?.available() ?? false,
    get(name): string | undefined {
      const entry = new Map(Object.entries(read())).get(name);
      return entry && ('plain' in entry ? entry.plain : unseal(entry.sealed));
    },
    set(name, key): void {
      const entries = read();
      if (!key) delete entries[name];
      else entries[name] = cipher?.available() ? { sealed: cipher.seal(key).toString('base64') } : { plain: key };
      const draft = `${path}.${process.pid}`;
      mkdirSync(dataFolder, { recursive: true });
      writeFileSync(draft, JSON.stringify(entries, null, 2), { mode: 0o600, flush: true });
      renameSync(draft, path);
    },
  };
}
