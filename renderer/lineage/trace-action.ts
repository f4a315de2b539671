import { Waypoints } from 'lucide-react';
import type { MenuAction } from '#renderer/grid/grid-menus.tsx';
import { navigate } from '#renderer/shell/route.ts';

export function traceAction(dataset: string, attribute: string): MenuAction {
  return {
    label: 'Trace this column',
    icon: Waypoints,
    onSelect: () => navigate({ section: 'lineage', name: dataset, attribute }),
  };
}
