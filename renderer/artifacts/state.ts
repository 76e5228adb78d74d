import { FileCode, FileImage, FileText, type LucideIcon } from 'lucide-react';
import { create } from 'zustand';
import type { ArtifactFormat } from '#shared/artifacts.ts';
import { openPanel, openSession } from '../state/view.ts';

export const ARTIFACTS_PANEL = 'artifacts';

export const FORMATS: Record<ArtifactFormat, { name: string; extension: string; icon: LucideIcon }> = {
  markdown: { name: 'Markdown', extension: 'md', icon: FileText },
  svg: { name: 'SVG', extension: 'svg', icon: FileImage },
  html: { name: 'HTML', extension: 'html', icon: FileCode },
};

/** Without a version, the pane follows the latest. */
export interface Choice {
  artifactId: string;
  version?: number;
}

/** What each session's pane shows. */
export const useChoices = create<Record<string, Choice | undefined>>(() => ({}));

export function showArtifact(sessionId: string, choice: Choice): void {
  useChoices.setState({ [sessionId]: choice });
  openSession(sessionId);
  openPanel(ARTIFACTS_PANEL);
}
