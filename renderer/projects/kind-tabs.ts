import type { ComponentType } from 'react';
import { CategoriesTab } from '#renderer/categorization/categories-tab.tsx';
import { ReviewTab } from '#renderer/categorization/review-tab.tsx';
import { ClustersTab } from '#renderer/mastering/clusters-tab.tsx';
import { PairsTab } from '#renderer/mastering/pairs-tab.tsx';
import { SettingsTab } from '#renderer/mastering/settings-tab.tsx';
import type { ProjectTab } from '#renderer/shell/route.ts';
import type { ProjectDetail } from '#shared/model.ts';
import type { ProjectKind } from '#shared/features/project-kinds.ts';

/** `run` is the page's Run button, which saves the scripts first and shows progress. It does nothing while `isRunning`. */
export type KindTabProps = Readonly<{ project: ProjectDetail; run: () => void; isRunning: boolean }>;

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
