import type { ReactNode } from 'react';
import { closeOverlay, useShell } from '#renderer/navigation/actions.ts';
import type { Route } from '#renderer/navigation/route.ts';
import { DatasetPage } from '#renderer/screens/datasets/dataset-page.tsx';
import { DatasetsPage } from '#renderer/screens/datasets/datasets-page.tsx';
import { DictionaryDialog } from '#renderer/screens/datasets/dictionary-dialog.tsx';
import { RecentlyDeletedPage } from '#renderer/screens/datasets/recently-deleted.tsx';
import { ExportsPage } from '#renderer/screens/exports/exports-page.tsx';
import { ImportDialog } from '#renderer/screens/import/import-dialog.tsx';
import { JobsPage } from '#renderer/screens/jobs/jobs-page.tsx';
import { LineagePage } from '#renderer/screens/lineage/lineage-page.tsx';
import { PrivacyPage } from '#renderer/screens/privacy/privacy-page.tsx';
import { NewProjectDialog } from '#renderer/screens/projects/new-project-dialog.tsx';
import { ProjectPage } from '#renderer/screens/projects/project-page.tsx';
import { ProjectsPage } from '#renderer/screens/projects/projects-page.tsx';
import { QueriesPage } from '#renderer/screens/queries/queries-page.tsx';
import { SettingsPage } from '#renderer/screens/settings/settings-page.tsx';
import { SourcesPage } from '#renderer/screens/sources/sources-page.tsx';
import { CommandPalette } from './command-palette.tsx';
import { ErrorBoundary } from './error-boundary.tsx';

export function Screen({ section, name, attribute, tab, view, kind, id, list, pane }: Route): ReactNode {
  switch (section) {
    case 'datasets':
      if (view === 'deleted') return <RecentlyDeletedPage />;
      return name === undefined ? <DatasetsPage /> : <DatasetPage name={name} />;
    case 'projects':
      return name === undefined ? <ProjectsPage /> : <ProjectPage name={name} tab={tab ?? 'datasets'} />;
    case 'queries':
      return <QueriesPage name={name} view={view} />;
    case 'sources':
      return <SourcesPage kind={kind ?? 'uploader'} id={id} />;
    case 'lineage':
      return <LineagePage dataset={name} attribute={attribute} />;
    case 'jobs':
      return <JobsPage />;
    case 'privacy':
      return <PrivacyPage tab={list ?? 'attributes'} />;
    case 'exports':
      return <ExportsPage id={id} />;
    case 'settings':
      return <SettingsPage tab={pane ?? 'general'} />;
  }
}

export function Overlay(): ReactNode {
  const { overlay, overlayId } = useShell();
  const onClose = (): void => closeOverlay(overlayId);
  return (
    <ErrorBoundary key={overlayId}>
      {overlay?.kind === 'palette' && <CommandPalette onClose={onClose} />}
      {overlay?.kind === 'dictionary' && <DictionaryDialog datasets={overlay.datasets} onClose={onClose} />}
      {overlay?.kind === 'import' && <ImportDialog files={overlay.files} target={overlay.target} onClose={onClose} />}
      {overlay?.kind === 'new-project' && <NewProjectDialog inputs={overlay.inputs} onClose={onClose} />}
    </ErrorBoundary>
  );
}
