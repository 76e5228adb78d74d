import { readFileSync, writeFileSync } from 'node:fs';
import type { Rectangle } from 'electron';
import { z } from 'zod';
import { rethrowBug } from '#shared/errors.ts';

const boundsSchema = z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int(), maximized: z.boolean() });
type WindowBounds = z.infer<typeof boundsSchema>;

/** How much of a window must be on a screen for a person to get hold of it. */
const GRIP = 100;

/** Where the window was last, unless that screen is gone. */
export function loadBounds(file: string, screens: Rectangle[]): WindowBounds | undefined {
  try {
    const bounds = boundsSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
    const reachable = ({ x, y, width, height }: Rectangle): boolean =>
      bounds.x + bounds.width > x + GRIP &&
      bounds.x < x + width - GRIP &&
      bounds.y > y - GRIP &&
      bounds.y < y + height - GRIP;
    return screens.some(reachable) ? bounds : undefined;
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof z.ZodError)) rethrowBug(error);
    return undefined;
  }
}

export function saveBounds(file: string, bounds: WindowBounds): void {
  try {
    writeFileSync(file, JSON.stringify(bounds));
  } catch (error) {
    // Not worth keeping a window from closing.
    rethrowBug(error);
  }
}
