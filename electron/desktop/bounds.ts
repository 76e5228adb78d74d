import { readFileSync, writeFileSync } from 'node:fs';
import type { Rectangle } from 'electron';
import { z } from 'zod';

const placeSchema = z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int(), maximized: z.boolean() });
export type Place = z.infer<typeof placeSchema>;

/** How much of a window must be on a screen for a person to get hold of it. */
const GRIP = 100;

/** Where the window was last, unless that screen is gone. */
export function recallPlace(file: string, screens: Rectangle[]): Place | undefined {
  try {
    const place = placeSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
    const reachable = ({ x, y, width, height }: Rectangle): boolean =>
      place.x + place.width > x + GRIP &&
      place.x < x + width - GRIP &&
      place.y > y - GRIP &&
      place.y < y + height - GRIP;
    return screens.some(reachable) ? place : undefined;
  } catch {
    return undefined;
  }
}

export function rememberPlace(file: string, place: Place): void {
  try {
    writeFileSync(file, JSON.stringify(place));
  } catch {
    // Not worth keeping a window from closing.
  }
}
