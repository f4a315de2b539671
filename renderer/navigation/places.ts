import {
  Activity,
  Database,
  FileOutput,
  Inbox,
  Settings,
  Shield,
  SquareTerminal,
  Waypoints,
  Workflow,
  type LucideIcon,
} from 'lucide-react';
import type { Section } from './route.ts';

/** `key` goes with Ctrl or Command. */
export const places: Readonly<Record<Section, Readonly<{ label: string; icon: LucideIcon; key: string }>>> = {
  datasets: { label: 'Datasets', icon: Database, key: '1' },
  projects: { label: 'Projects', icon: Workflow, key: '2' },
  queries: { label: 'Queries', icon: SquareTerminal, key: '3' },
  sources: { label: 'Sources', icon: Inbox, key: '4' },
  lineage: { label: 'Lineage', icon: Waypoints, key: '5' },
  jobs: { label: 'Jobs', icon: Activity, key: '6' },
  privacy: { label: 'Privacy', icon: Shield, key: '7' },
  exports: { label: 'Exports', icon: FileOutput, key: '8' },
  settings: { label: 'Settings', icon: Settings, key: ',' },
};
