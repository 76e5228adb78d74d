import { Plug } from 'lucide-react';
import type { WindowFeature } from '../feature.ts';
import { openOverlay } from '../state/view.ts';
import { McpPage } from './mcp-page.tsx';
import { MCP_PAGE, TroubleBanner } from './trouble-banner.tsx';

export const feature: WindowFeature = {
  settingsPages: [{ id: MCP_PAGE, title: 'MCP servers', icon: Plug, component: McpPage }],
  commands: [{ id: 'mcp.servers', title: 'MCP servers…', icon: Plug, run: () => openOverlay('settings', MCP_PAGE) }],
  projectBanners: [{ id: 'mcp', component: TroubleBanner }],
};
