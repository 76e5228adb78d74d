import { z } from 'zod';
import type { Settings } from '../settings.ts';
import { method } from './method.ts';

export interface SettingsView {
  /** What applies: the home's settings, and the project's if one was named. */
  settings: Settings;
}

export interface Project {
  path: string;
  name: string;
}

const scope = z.object({ project: z.string().optional() });

export const settingsMethods = {
  'settings.get': method(scope).returns<SettingsView>(),
  /** Writes one key to the project's file, or else the home's, keeping comments. No value removes the key. */
  'settings.set': method(scope.extend({ path: z.array(z.string()).min(1), value: z.json().optional() })).returns(),
  /** The folders that the person has opened, in the order they were first opened. */
  'projects.list': method(z.object({})).returns<Project[]>(),
  'projects.open': method(z.object({ path: z.string() })).returns<Project>(),
  /** Takes the folder off the list. Its sessions stay, and come back when it is opened again. */
  'projects.close': method(z.object({ path: z.string() })).returns(),
};
