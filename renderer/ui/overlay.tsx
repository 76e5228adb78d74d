import type { ComponentType, ReactNode } from 'react';
import type { Slot } from '../feature.ts';
import { useOverlay } from '../state/view.ts';

/** An entry for a feature's `overlays` that mounts `View` while the overlay `id` is the open one. */
export function overlay(id: string, View: ComponentType<{ argument?: string }>): Slot {
  function Gate(): ReactNode {
    const open = useOverlay(id);
    return open && <View key={open.argument} argument={open.argument} />;
  }
  return { id, component: Gate };
}
