import { safeStorage } from 'electron';
import type { Cipher } from '../engine/base/key-file.ts';

export const systemCipher: Cipher = {
  // Without a keyring, Linux falls back to a password that is the same for everyone.
  available: () =>
    safeStorage.isEncryptionAvailable() &&
    (process.platform !== 'linux' || safeStorage.getSelectedStorageBackend() !== 'basic_text'),
  seal: (text) => safeStorage.encryptString(text),
  unseal: (bytes) => safeStorage.decryptString(bytes),
};
