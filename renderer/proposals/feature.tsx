import { ListChecks } from 'lucide-react';
import type { WindowFeature } from '../feature.ts';
import { overlay } from '../ui/overlay.tsx';
import { InstallBanner } from './install-banner.tsx';
import { ProposalBanner } from './proposal-banner.tsx';
import { SET_UP_CHECKS, SetUpDialog, setUpChecks } from './set-up-dialog.tsx';

export const feature: WindowFeature = {
  // Last, so that its changing height moves no other banner's buttons.
  sessionBanners: [
    { id: 'install', order: 190, component: InstallBanner },
    { id: 'proposal', order: 200, component: ProposalBanner },
  ],
  overlays: [overlay(SET_UP_CHECKS, SetUpDialog)],
  commands: [
    {
      id: SET_UP_CHECKS,
      title: 'Set up checks…',
      icon: ListChecks,
      when: ({ session }) => session !== undefined,
      run: ({ session }) => session && setUpChecks(session.id),
    },
  ],
};
