import { FitAddon } from '@xterm/addon-fit';
import { Terminal } from '@xterm/xterm';
import { useTheme } from '../ui/theme.ts';
import '@xterm/xterm/css/xterm.css';
import type { TerminalReplay } from '#shared/api/workbench.ts';
import { act, attempt } from '../state/act.ts';
import { call, onPush, type PushOf } from '../state/bridge.ts';
import { ownerOf } from './keys.ts';
import { paced } from './pace.ts';
import { useTerminals } from './state.ts';
import { themeOf } from './theme.ts';

const FONT_SIZE = 12;

interface Mounting {
  terminalId: string;
  /** Takes the terminal off the screen. Its shell runs on. */
  signal: AbortSignal;
  onLeave(): void;
}

/** Draws a terminal in `host`. Importing this file loads xterm. */
export async function mountEmulator(host: HTMLElement, { terminalId, signal, onLeave }: Mounting): Promise<void> {
  const fontFamily = getComputedStyle(host).fontFamily;
  // xterm measures its cells once, with whichever font is there.
  await document.fonts.load(`${FONT_SIZE}px ${fontFamily}`);
  if (signal.aborted) return;

  const xterm = new Terminal({
    fontFamily,
    fontSize: FONT_SIZE,
    lineHeight: 1.15,
    scrollback: 10_000,
    minimumContrastRatio: 4.5,
    theme: themeOf(host),
    linkHandler: { activate: (_, url) => void act('desktop.openLink', { url }) },
  });
  const fit = new FitAddon();
  xterm.loadAddon(fit);
  xterm.open(host);
  fit.fit();
  const resizes = new ResizeObserver(() => host.clientWidth > 0 && fit.fit());
  resizes.observe(host);
  xterm.onResize((size) => void act('terminals.resize', { terminalId, ...size }));
  xterm.onSelectionChange(() => useTerminals.setState({ selection: xterm.getSelection() }));
  xterm.attachCustomKeyEventHandler((event) => isForShell(event, xterm, onLeave));
  const retheme = (): void => {
    xterm.options.theme = themeOf(host);
  };
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', retheme, { signal });
  signal.addEventListener('abort', useTheme.subscribe(retheme));

  const focusIfAsked = (): void => {
    if (useTerminals.getState().toFocus !== terminalId) return;
    useTerminals.setState({ toFocus: undefined });
    xterm.focus();
  };
  const unsubscribe = useTerminals.subscribe(focusIfAsked);
  signal.addEventListener('abort', () => {
    unsubscribe();
    resizes.disconnect();
    xterm.dispose();
    useTerminals.setState({ selection: '' });
  });
  await connect(xterm, terminalId, signal);
  if (!signal.aborted) focusIfAsked();
}

async function connect(xterm: Terminal, terminalId: string, signal: AbortSignal): Promise<void> {
  const early: PushOf<'terminal'>[] = [];
  let hear = (chunk: PushOf<'terminal'>): void => void early.push(chunk);
  const unsubscribe = onPush('terminal', (chunk) => chunk.terminalId === terminalId && hear(chunk));
  signal.addEventListener('abort', unsubscribe);

  const attach = (): Promise<TerminalReplay> =>
    call('terminals.attach', { terminalId, cols: xterm.cols, rows: xterm.rows });
  const replay = await attach();
  if (signal.aborted) return;
  // Old output can hold questions to the terminal. Their answers would be typed into today's shell.
  await new Promise<void>((resolve) => xterm.write(replay.data, resolve));
  if (signal.aborted) return;
  xterm.onData((data) => void act('terminals.write', { terminalId, data }));
  const write = paced((data, done) => signal.aborted || xterm.write(data, done));
  let shown = replay.offset;
  const show = ({ data, offset }: { data: string; offset: number }): void => {
    write(data.slice(Math.max(0, shown - offset)));
    shown = Math.max(shown, offset + data.length);
  };
  const showHeld = (): void => {
    hear = show;
    for (const chunk of early.splice(0)) show(chunk);
  };
  async function catchUp(): Promise<void> {
    hear = (chunk) => void early.push(chunk);
    await attempt(async () => {
      const { data, offset } = await attach();
      // A server that was restarted has a new shell, which counts from zero.
      if (offset < shown) shown = 0;
      show({ data, offset: offset - data.length });
    });
    showHeld();
  }
  showHeld();
  signal.addEventListener(
    'abort',
    onPush('stale', ({ topic }) => topic === '' && catchUp()),
  );
}

function isForShell(event: KeyboardEvent, xterm: Terminal, onLeave: () => void): boolean {
  const owner = ownerOf(event, useTerminals.getState().allKeys);
  if (event.type === 'keydown' && (owner === 'leave' || owner === 'copy')) {
    event.preventDefault();
    if (owner === 'leave') onLeave();
    else if (xterm.hasSelection()) void act('desktop.copy', { text: xterm.getSelection() });
  }
  return owner === 'shell';
}
