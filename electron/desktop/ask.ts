import { type BrowserWindow, dialog, type MessageBoxOptions } from 'electron';

/** Shows a system dialog, and returns the button that was pressed. */
export async function ask<Button extends string>(
  window: BrowserWindow | undefined,
  question: MessageBoxOptions & { buttons: Button[] },
): Promise<Button | undefined> {
  const options = { title: 'Coppice', defaultId: 0, noLink: true, ...question };
  // On Linux the answer is delivered only when something else wakes the process, which can take half a minute.
  const waking = setInterval(() => {}, 100);
  try {
    const { response } = await (window ? dialog.showMessageBox(window, options) : dialog.showMessageBox(options));
    return question.buttons[response];
  } finally {
    clearInterval(waking);
  }
}
