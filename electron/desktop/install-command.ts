import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { dialog } from 'electron';
import { messageOf } from '#shared/errors.ts';

const LINK = '/usr/local/bin/coppice';
const SCRIPT = `on run {target}
  do shell script "mkdir -p /usr/local/bin && ln -sf " & quoted form of target & " ${LINK}" with administrator privileges
end run`;

/** A macOS app is dragged into place, so no installer has put its command on the path. */
export async function installCommand(): Promise<void> {
  try {
    await promisify(execFile)('/usr/bin/osascript', ['-e', SCRIPT, join(process.resourcesPath, 'bin', 'coppice')]);
    await dialog.showMessageBox({ message: `The command is now at ${LINK}.` });
  } catch (error) {
    // AppleScript's number for "the person cancelled".
    if (!messageOf(error).includes('(-128)')) dialog.showErrorBox(`Could not write ${LINK}`, messageOf(error));
  }
}
