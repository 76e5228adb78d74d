import assert from 'node:assert/strict';
import { cpuMs, familyOf, residentMb } from '../process-use.ts';
import type { App } from './app.ts';

export interface CpuUse {
  wallMs: number;
  /** Every process of the app, the one that draws in software too. */
  allMs: number;
  mainMs: number;
}

export async function cpuDuring({ electron }: App, work: () => Promise<unknown>): Promise<CpuUse> {
  const main = await electron.evaluate(() => process.pid);
  const family = familyOf(main);
  const before = { wallMs: performance.now(), allMs: cpuMs(family), mainMs: cpuMs([main]) };
  assert.ok(family.length > 2 && before.mainMs > 0, 'the processes of the app were not found');
  await work();
  return {
    wallMs: performance.now() - before.wallMs,
    allMs: cpuMs(family) - before.allMs,
    mainMs: cpuMs([main]) - before.mainMs,
  };
}

export interface Memory {
  mainHeapMb: number;
  mainResidentMb: number;
  pageHeapMb: number;
  pageNodes: number;
  /** Pages that the processes share are counted in each. */
  allResidentMb: number;
}

/** Read after a full collection in both processes, so that it tells what is held, not what is yet to be swept. */
export async function memoryOf({ electron, page }: App): Promise<Memory> {
  const { pid, heapUsed, external } = await electron.evaluate(() => {
    if (!globalThis.gc) throw new Error('The collector cannot be called.');
    globalThis.gc();
    globalThis.gc();
    return { pid: process.pid, ...process.memoryUsage() };
  });
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('HeapProfiler.collectGarbage');
  const { usedSize } = await devtools.send('Runtime.getHeapUsage');
  const { nodes } = await devtools.send('Memory.getDOMCounters');
  await devtools.detach();
  return {
    mainHeapMb: (heapUsed + external) / 2 ** 20,
    mainResidentMb: residentMb([pid]),
    pageHeapMb: usedSize / 2 ** 20,
    pageNodes: nodes,
    allResidentMb: residentMb(familyOf(pid)),
  };
}
