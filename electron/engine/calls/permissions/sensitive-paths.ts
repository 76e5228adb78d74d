import { readFileSync } from 'node:fs';
import { rethrowBug } from '#shared/errors.ts';

const SECRET_NAME =
  /^(\.env([.-].*|rc)?|.*\.(env|pem|key|p12|pfx|jks|keystore|ppk|tfvars|tfstate)|id_(rsa|dsa|ecdsa|ed25519)(_sk)?|[._]netrc|\.(npmrc|pypirc|pgpass|htpasswd|git-credentials|dev\.vars)|\.?(credentials|secrets?)\.(json|ya?ml|toml)|\.?credentials)$/i;
const SAMPLE_NAME = /[.-](example|sample|template|dist|defaults)(\.|$)/i;
const SECRET_FOLDER = /(^|[\\/])\.(ssh|aws|gnupg|kube)([\\/]|$)/i;
/** Windows drops the dots and spaces that end a name. */
const CONTROLLING =
  /(^|[\\/])(\.git|\.coppice|\.mcp\.json|\.claude[. ]*[\\/](hooks|settings(\.local)?\.json))[. ]*([\\/]|$)|(^|[\\/])\.claude[. ]*[\\/]?$/i;

/** By its name, the file holds keys or passwords. */
export function isSecret(path: string): boolean {
  const name = path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
  return (SECRET_NAME.test(name) && !SAMPLE_NAME.test(name)) || SECRET_FOLDER.test(path);
}

/** Whoever writes here can run programs or change the rules. */
export function isControlling(path: string): boolean {
  return CONTROLLING.test(path);
}

/** An address with a password, or with a token in place of a user's name, or the header that CI systems store. */
const TOKEN = /\bhttps?:\/\/([^/@:\s]*:[^/@\s]+|[^/@:\s]{20,})@|extraheader *= *"?authorization/i;

export function holdsToken(text: string): boolean {
  return TOKEN.test(text);
}

export function isGitSettingsWithToken(path: string): boolean {
  if (!/[\\/]\.git[\\/](.*[\\/])?config(\.worktree)?$/.test(path)) return false;
  try {
    return holdsToken(readFileSync(path, 'utf8'));
  } catch (error) {
    return rethrowBug(error) ?? false;
  }
}
