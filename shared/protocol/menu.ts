/** What a native menu item asks the page to do. */
const menuActions = [
  'import-files',
  'read-folder',
  'open-example',
  'new-project',
  'command-palette',
  'show-datasets',
  'show-projects',
  'show-queries',
  'show-sources',
  'show-lineage',
  'show-jobs',
  'show-privacy',
  'show-exports',
  'show-settings',
] as const;
export type MenuAction = (typeof menuActions)[number];
