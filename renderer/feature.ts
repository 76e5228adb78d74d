import type { LucideIcon } from 'lucide-react';
import type { ComponentType } from 'react';
import type { Card } from '#shared/events.ts';
import type { Session } from '#shared/session.ts';

/** Where the person is: the current project, and the session of the pane that has the focus. */
export interface CommandContext {
  project?: string;
  session?: Session;
}

export interface SessionProps {
  session: Session;
}

export interface Slot<Props = object> {
  /** Unique among the contributions of its kind. */
  id: string;
  /** Lower comes first; 100 unless given. */
  order?: number;
  component: ComponentType<Props>;
}

export interface Panel extends Slot<SessionProps> {
  title: string;
  icon: LucideIcon;
  when?(session: Session): boolean;
}

export interface SettingsPage extends Slot<{ project?: string }> {
  title: string;
  icon: LucideIcon;
}

export interface Command {
  /** The native menu runs the command that has its item's id. */
  id: string;
  order?: number;
  title: string;
  icon?: LucideIcon;
  /** Such as `Mod+Shift+F`. A command of the native menu has the menu's shortcut instead. */
  shortcut?: string;
  when?(context: CommandContext): boolean;
  /** A failure is shown as a toast. */
  run(context: CommandContext): unknown;
}

export interface SlashCommand {
  /** Without the slash. */
  name: string;
  order?: number;
  description: string;
  argumentHint?: string;
  /** Offered in the new-session composer too, which then creates the session first. */
  startsSession?: boolean;
  run(session: Session, argument: string): unknown;
}

export interface NewSessionOptions {
  agent?: string;
  isolation?: 'worktree';
  holdLandings?: boolean;
}

export interface NewSessionControlProps {
  project: string;
  options: NewSessionOptions;
  /** Takes the fields that change. */
  onChange(change: NewSessionOptions): void;
}

export interface PromptActionProps {
  sessionId: string;
  /** The index of the prompt's `message` event. */
  index: number;
  text: string;
}

export type CardProps<Kind extends Card['kind']> = { card: Extract<Card, { kind: Kind }>; sessionId: string };
type CardViews = { [Kind in Card['kind']]?: ComponentType<CardProps<Kind>> };

interface Contributions {
  /** Tabs of the right-hand pane. Each fills it and does its own scrolling. */
  panels: Panel;
  settingsPages: SettingsPage;
  commands: Command;
  slashCommands: SlashCommand;
  /** Drawn for every visible row of the tree, so they must read nothing but the summary. */
  badges: Slot<SessionProps & { place: 'tree' | 'header' }>;
  headerActions: Slot<SessionProps>;
  projectBanners: Slot<{ project: string }>;
  sessionBanners: Slot<SessionProps>;
  /** Always mounted. */
  overlays: Slot;
  newSessionControls: Slot<NewSessionControlProps>;
  /** Small icon buttons under each prompt of a transcript. */
  promptActions: Slot<PromptActionProps>;
}

/** What a folder adds to the window, by exporting it as `feature` from its `feature.tsx`. */
export type WindowFeature = { [Kind in keyof Contributions]?: Contributions[Kind][] } & { cards?: CardViews };

const DEFAULT_ORDER = 100;
let features: WindowFeature[] = [];

export function registerFeatures(all: WindowFeature[]): void {
  features = all;
}

/** Features are registered after every module has loaded, so call this while rendering or later. */
export function contributions<Kind extends keyof Contributions>(kind: Kind): Contributions[Kind][] {
  const lists: { [Each in keyof Contributions]?: Contributions[Each][] }[] = features;
  return lists
    .flatMap((feature): Contributions[Kind][] => feature[kind] ?? [])
    .sort((a, b) => (a.order ?? DEFAULT_ORDER) - (b.order ?? DEFAULT_ORDER));
}

export function cardView<Kind extends Card['kind']>(kind: Kind): ComponentType<CardProps<Kind>> | undefined {
  return features.find(({ cards }) => cards?.[kind])?.cards?.[kind];
}
