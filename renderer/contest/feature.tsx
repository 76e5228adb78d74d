import { Columns3 } from 'lucide-react';
import type { ReactNode } from 'react';
import { hasLanded } from '#shared/landing.ts';
import { isActive } from '#shared/status.ts';
import type { NewSessionControlProps, SessionProps, WindowFeature } from '../feature.ts';
import { getSession } from '../state/sessions.ts';
import { openOverlay } from '../state/view.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import { COMPARE, CompareOverlay } from './comparison.tsx';
import { useEntrants } from './entrants.ts';
import { START, StartOverlay } from './start-dialog.tsx';

function StartButton({ project }: NewSessionControlProps): ReactNode {
  return (
    <Button variant="ghost" size="small" icon={Columns3} onPress={() => openOverlay(START, project)}>
      Best of N…
    </Button>
  );
}

function ContestBanner({ session: { contest } }: SessionProps): ReactNode {
  const entrants = useEntrants(contest);
  if (entrants.length < 2 || entrants.some(hasLanded)) return null;
  const working = entrants.filter(({ status }) => isActive(status)).length;
  const compare = (
    <Button size="small" onPress={() => openOverlay(COMPARE, contest)}>
      Compare
    </Button>
  );
  return (
    <Banner icon={Columns3} actions={compare}>
      One of {entrants.length} on the same prompt. {working > 0 ? `${working} still at work.` : 'All have ended.'}
    </Banner>
  );
}

export const feature: WindowFeature = {
  newSessionControls: [{ id: 'contest', component: StartButton }],
  sessionBanners: [{ id: 'contest', component: ContestBanner }],
  overlays: [
    { id: START, component: StartOverlay },
    { id: COMPARE, component: CompareOverlay },
  ],
  commands: [
    {
      id: START,
      title: 'Best of N…',
      icon: Columns3,
      when: ({ project }) => project !== undefined,
      run: ({ project }) => openOverlay(START, project),
    },
    {
      id: COMPARE,
      title: 'Compare this Best of N',
      icon: Columns3,
      when: ({ session }) => getSession(session?.treeId)?.contest !== undefined,
      run: ({ session }) => openOverlay(COMPARE, getSession(session?.treeId)?.contest),
    },
  ],
};
