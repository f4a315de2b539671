import type { ReactNode } from 'react';
import { DatasetPage } from '#renderer/datasets/dataset-page.tsx';
import { DatasetsPage } from '#renderer/datasets/datasets-page.tsx';
import { ImportDialog } from '#renderer/import/import-dialog.tsx';
import { JobsPage } from '#renderer/jobs/jobs-page.tsx';
import { LineagePage } from '#renderer/lineage/lineage-page.tsx';
import { PrivacyPage } from '#renderer/privacy/privacy-page.tsx';
import { NewProjectDialog } from '#renderer/projects/new-project-dialog.tsx';
import { ProjectPage } from '#renderer/projects/project-page.tsx';
import { ProjectsPage } from '#renderer/projects/projects-page.tsx';
import { QueriesPage } from '#renderer/queries/queries-page.tsx';
import { SettingsPage } from '#renderer/settings/settings-page.tsx';
import { SourcesPage } from '#renderer/sources/sources-page.tsx';
import { closeOverlay, useShell } from './actions.ts';
import { CommandPalette } from './command-palette.tsx';
import { ErrorBoundary } from './error-boundary.tsx';
import type { Route } from './route.ts';

export function Screen({ section, name, attribute, tab, view, kind, id, list, pane }: Route): ReactNode {
  switch (section) {
    case 'datasets':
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
      {overlay?.kind === 'import' && <ImportDialog files={overlay.files} target={overlay.target} onClose={onClose} />}
      {overlay?.kind === 'new-project' && <NewProjectDialog inputs={overlay.inputs} onClose={onClose} />}
    </ErrorBoundary>
  );
}
