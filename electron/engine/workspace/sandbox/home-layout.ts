// What a confined command may not read of the person's home. The rest stays readable, since their tools live there.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Layout } from './layout.ts';

const KEYS = `
  .ssh .gnupg .aws .azure .kube .docker .oci .netrc .npmrc .yarnrc.yml .pypirc .pgpass .my.cnf .git-credentials .env
  .vault-token .password-store .pki .Xauthority .terraform.d/credentials.tfrc.json .gem/credentials .m2/settings.xml
  .cargo/credentials .cargo/credentials.toml .gradle/gradle.properties .cache/huggingface/token
  .config/git/credentials .config/gh .config/glab-cli .config/gcloud .config/op .config/rclone .config/sops
  .config/containers/auth.json .config/github-copilot .local/share/keyrings .local/share/kwalletd Library/Keychains`;
const OTHER_AGENTS = `
  .claude.json .claude/.credentials.json .claude/settings.json .codex/auth.json .gemini/oauth_creds.json
  .local/share/opencode/auth.json`;
const BROWSERS = `
  .mozilla .thunderbird .config/google-chrome .config/chromium .config/BraveSoftware .config/microsoft-edge
  snap/firefox snap/chromium .var/app Library/Cookies Library/Safari`;
/** People export their keys in these, and type them into those. */
const SHELL_FILES = `
  .bashrc .bash_profile .profile .zshrc .zshenv .zprofile .config/fish
  .bash_history .zsh_history .local/share/fish .psql_history .mysql_history .python_history .node_repl_history`;

const PRIVATE = [
  ...[KEYS, OTHER_AGENTS, BROWSERS, SHELL_FILES].flatMap((names) => names.trim().split(/\s+/)),
  ...['Google/Chrome', 'Firefox', 'BraveSoftware'].map((name) => `Library/Application Support/${name}`),
];

/** Variables that move one of those elsewhere. */
const MOVED = ['KUBECONFIG', 'GNUPGHOME', 'DOCKER_CONFIG', 'GH_CONFIG_DIR', 'GOOGLE_APPLICATION_CREDENTIALS', 'NETRC'];

export function hideKeys(layout: Layout, home: string, env: NodeJS.ProcessEnv): void {
  const paths = [...PRIVATE.map((name) => join(home, name)), ...MOVED.flatMap((name) => env[name] || [])];
  for (const path of paths) if (existsSync(path)) layout.hide(path);
}

/** The person's npm settings name their registry too, so commands get a copy without the lines that sign in. */
export function copyNpmSettings(home: string, copy: string): void {
  const own = join(home, '.npmrc');
  const lines = existsSync(own) ? readFileSync(own, 'utf8').split('\n') : [];
  const kept = lines.filter((line) => !/auth|token|password|proxy|^\s*([#;]|(key|cache)\s*=)|:\/\/[^/]*@/i.test(line));
  writeFileSync(copy, kept.join('\n'));
}
