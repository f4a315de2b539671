import { create } from 'zustand';
import type { DataflowRef } from '#shared/features/history.ts';

export const sections = [
  'datasets',
  'projects',
  'queries',
  'sources',
  'lineage',
  'jobs',
  'privacy',
  'exports',
  'settings',
] as const;
export type Section = (typeof sections)[number];

const projectTabs = [
  'datasets',
  'mapping',
  'transformations',
  'settings',
  'review',
  'clusters',
  'categories',
  'output',
  'lineage',
] as const;
export type ProjectTab = (typeof projectTabs)[number];

export const sourceKinds = ['uploader', 'read component', 'pipeline'] as const;
export type SourceKind = (typeof sourceKinds)[number];

const privacyTabs = ['attributes', 'unclassified', 'datasets', 'suggestions'] as const;
export type PrivacyTab = (typeof privacyTabs)[number];

export const settingsTabs = ['general', 'users', 'audit'] as const;
export type SettingsTab = (typeof settingsTabs)[number];

export type Route = Readonly<{
  section: Section;
  /** A dataset, project or saved query within the section. */
  name?: string;
  tab?: ProjectTab;
  /** The column whose lineage is traced, or that the table of attributes is searched for. */
  attribute?: string;
  /** The tab of Queries, or the editor on the named dataset; under Datasets, Recently deleted or a dataset's rules or attributes. */
  view?: 'builder' | 'saved' | 'transform' | 'deleted' | 'rules' | 'attributes';
  /** The rule whose failing rows are open. */
  rule?: string;
  /** A write in the dataset's history. */
  write?: number;
  /** Whose jobs to list. */
  user?: string;
  /** The tab of Sources. */
  kind?: SourceKind;
  /** The tab of Privacy. */
  list?: PrivacyTab;
  /** The tab of Settings. */
  pane?: SettingsTab;
  /** One source of that kind, or one saved export. */
  id?: number | 'new';
}>;

export function dataflowRoute({ kind, id }: Pick<DataflowRef, 'kind' | 'id'>): Route {
  return { section: 'sources', kind, id };
}

/** A dataset with its Rules drawer, and with `rule` that rule's failing rows. */
export function rulesRoute(dataset: string, rule?: string): Route {
  return { section: 'datasets', name: dataset, view: 'rules', rule };
}

export function attributesRoute(dataset: string, attribute?: string): Route {
  return { section: 'datasets', name: dataset, view: 'attributes', attribute };
}

export function exportRoute(id: number | 'new'): Route {
  return { section: 'exports', id };
}

function parseRoute(hash: string): Route {
  const [path, query] = hash.replace(/^#\//, '').split('?');
  const parameters = new URLSearchParams(query);
  const id = parameters.get('id');
  return {
    section: sections.find((section) => section === path) ?? 'datasets',
    name: parameters.get('name') ?? undefined,
    write: Number(parameters.get('write')) || undefined,
    rule: parameters.get('rule') ?? undefined,
    user: parameters.get('user') ?? undefined,
    attribute: parameters.get('attribute') ?? undefined,
    tab: projectTabs.find((tab) => tab === parameters.get('tab')),
    view: (['builder', 'saved', 'transform', 'deleted', 'rules', 'attributes'] as const).find(
      (view) => view === parameters.get('view'),
    ),
    kind: sourceKinds.find((kind) => kind === parameters.get('kind')),
    list: privacyTabs.find((list) => list === parameters.get('list')),
    pane: settingsTabs.find((pane) => pane === parameters.get('pane')),
    id: id === 'new' ? id : Number(id) || undefined,
  };
}

export function href({ section, ...rest }: Route): string {
  const parameters = Object.entries(rest).flatMap(([key, value]) => (value === undefined ? [] : [[key, `${value}`]]));
  return `#/${section}${parameters.length > 0 ? `?${new URLSearchParams(parameters).toString()}` : ''}`;
}

export const useRoute = create<Route>(() => parseRoute(location.hash));
window.addEventListener('hashchange', () => useRoute.setState(parseRoute(location.hash)));

export function navigate(route: Route): void {
  location.hash = href(route);
}
