import { Waypoints } from 'lucide-react';
import { navigate } from '#renderer/navigation/route.ts';
import type { MenuAction } from '#renderer/ui/action-menu.tsx';

export function traceAction(dataset: string, attribute: string): MenuAction {
  return {
    label: 'Trace this column',
    icon: Waypoints,
    onSelect: () => navigate({ section: 'lineage', name: dataset, attribute }),
  };
}
