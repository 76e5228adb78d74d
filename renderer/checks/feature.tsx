import { FlaskConical } from 'lucide-react';
import type { WindowFeature } from '../feature.ts';
import { ChecksCard, LandingCard, ProofCard } from './cards.tsx';
import { EnvironmentBanner } from './environment-banner.tsx';
import { proveTests } from './prove-tests.ts';

export const feature: WindowFeature = {
  cards: { checks: ChecksCard, proof: ProofCard, landing: LandingCard },
  sessionBanners: [{ id: 'check-environment', component: EnvironmentBanner }],
  commands: [
    {
      id: 'prove-tests',
      title: 'Try the new tests on the old code',
      icon: FlaskConical,
      when: ({ session }) => session !== undefined,
      run: ({ session }) => session && proveTests(session.id),
    },
  ],
};
