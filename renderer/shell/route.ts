import { create } from 'zustand';

export const sections = ['datasets', 'projects', 'queries', 'jobs', 'settings'] as const;
export type Section = (typeof sections)[number];

export const projectTabs = ['datasets', 'mapping', 'transformations', 'output'] as const;
export type ProjectTab = (typeof projectTabs)[number];

/** `name` is a dataset or project within the section. */
export type Route = Readonly<{ section: Section; name?: string; tab?: ProjectTab }>;

export function parseRoute(hash: string): Route {
  const [path, query] = hash.replace(/^#\//, '').split('?');
  const parameters = new URLSearchParams(query);
  return {
    section: sections.find((section) => section === path) ?? 'datasets',
    name: parameters.get('name') ?? undefined,
    tab: projectTabs.find((tab) => tab === parameters.get('tab')),
  };
}

export function href({ section, name, tab }: Route): string {
  if (name === undefined) return `#/${section}`;
  return `#/${section}?${new URLSearchParams({ name, ...(tab && { tab }) }).toString()}`;
}

export const useRoute = create<Route>(() => parseRoute(location.hash));
window.addEventListener('hashchange', () => useRoute.setState(parseRoute(location.hash)));

export function navigate(route: Route): void {
  location.hash = href(route);
}
