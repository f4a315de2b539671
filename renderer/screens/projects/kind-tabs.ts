import type { ComponentType } from 'react';
import type { ProjectTab } from '#renderer/navigation/route.ts';
import type { ProjectKind } from '#shared/features/project-kinds.ts';
import { CategoriesTab } from './categorization/categories-tab.tsx';
import { ReviewTab } from './categorization/review-tab.tsx';
import type { KindTabProps } from './kind-tab-props.ts';
import { ClustersTab } from './mastering/clusters-tab.tsx';
import { PairsTab } from './mastering/pairs-tab.tsx';
import { SettingsTab } from './mastering/settings-tab.tsx';

export type KindTab = Readonly<{ tab: ProjectTab; label: string; View: ComponentType<KindTabProps> }>;

/** The tabs that come between Transformations and Output. */
export const kindTabs: Readonly<Record<ProjectKind, readonly KindTab[]>> = {
  'schema-mapping': [],
  categorization: [
    { tab: 'categories', label: 'Categories', View: CategoriesTab },
    { tab: 'review', label: 'Review', View: ReviewTab },
  ],
  mastering: [
    { tab: 'settings', label: 'Settings', View: SettingsTab },
    { tab: 'review', label: 'Review', View: PairsTab },
    { tab: 'clusters', label: 'Clusters', View: ClustersTab },
  ],
};
