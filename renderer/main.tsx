import './tokens.css';
import './base.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { App } from './app/app.tsx';
import { warmUp } from './code/prose.tsx';
import { registerFeatures, type WindowFeature } from './feature.ts';
import { putTypingFirst } from './state/bridge.ts';
import { queryClient } from './state/query.ts';
import { followSessions } from './state/sessions.ts';
import { keepDoubleClicksTogether } from './ui/second-click.ts';
import { followTheme } from './ui/theme.ts';

const WARM_UP_AFTER_MS = 400;

registerFeatures(Object.values(import.meta.glob<WindowFeature>('./*/feature.tsx', { eager: true, import: 'feature' })));
followSessions();
putTypingFirst();
followTheme();
keepDoubleClicksTogether();
setTimeout(warmUp, WARM_UP_AFTER_MS);

const root = document.getElementById('root');
if (root) {
  // The alerts and commands that waited for this page are on their way, so their listeners cannot wait for a later task.
  flushSync(() =>
    createRoot(root).render(
      <QueryClientProvider client={queryClient}>
        <App />
      </QueryClientProvider>,
    ),
  );
}
