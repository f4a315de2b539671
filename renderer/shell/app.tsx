import { Suspense, useDeferredValue, useEffect, type ReactNode } from 'react';
import { host, useConnection } from '#renderer/api/connection.ts';
import { DatasetPage } from '#renderer/datasets/dataset-page.tsx';
import { DatasetsPage } from '#renderer/datasets/datasets-page.tsx';
import { ImportDialog } from '#renderer/import/import-dialog.tsx';
import { JobsPage } from '#renderer/jobs/jobs-page.tsx';
import { LineagePage } from '#renderer/lineage/lineage-page.tsx';
import { PrivacyPage } from '#renderer/privacy/privacy-page.tsx';
import { NewProjectDialog } from '#renderer/projects/new-project-dialog.tsx';
import { ProjectPage } from '#renderer/projects/project-page.tsx';
import { ReasonDialog } from '#renderer/privacy/reason-dialog.tsx';
import { ProjectsPage } from '#renderer/projects/projects-page.tsx';
import { QueriesPage } from '#renderer/queries/queries-page.tsx';
import { SettingsPage } from '#renderer/settings/settings-page.tsx';
import { SourcesPage } from '#renderer/sources/sources-page.tsx';
import { Loading } from '#renderer/ui/feedback.tsx';
import { isDialogOpen, useShortcuts } from '#renderer/ui/shortcut.ts';
import { Toaster } from '#renderer/ui/toaster.tsx';
import { dismissReadWarnings, undoLast } from '#renderer/ui/toasts.ts';
import { TakeoverOffer } from '#renderer/users/takeover-dialog.tsx';
import { ViewAsBanner } from '#renderer/users/view-as-banner.tsx';
import { actions, closeOverlay, useShell } from './actions.ts';
import { CommandPalette } from './command-palette.tsx';
import { Disconnected } from './disconnected.tsx';
import { DropTarget } from './drop-target.tsx';
import { ErrorBoundary } from './error-boundary.tsx';
import { places } from './places.ts';
import { href, sections, useRoute, type Route } from './route.ts';
import styles from './shell.module.css';
import { Sidebar } from './sidebar.tsx';

const shortcuts = {
  k: actions['command-palette'],
  o: actions['import-files'],
  z: undoLast,
  ...Object.fromEntries(sections.map((section) => [places[section].key, actions[`show-${section}`]])),
};

export function App(): ReactNode {
  const route = useDeferredValue(useRoute());
  const lost = useConnection((state) => state.lost);
  useShortcuts(shortcuts);
  useEffect(() => useRoute.subscribe(dismissReadWarnings), []);
  // A native menu knows nothing of the page's dialogs, and leaving one would drop what was typed into it.
  useEffect(() => host().onMenu((action) => isDialogOpen() || actions[action]()), []);

  return (
    <>
      <div className={styles.app} inert={lost}>
        <Sidebar />
        <main className={styles.main}>
          <ViewAsBanner />
          <Suspense fallback={<Loading />}>
            <ErrorBoundary key={href({ section: route.section, name: route.name, id: route.id })}>
              <Screen {...route} />
            </ErrorBoundary>
          </Suspense>
        </main>
      </div>
      {lost ? (
        <Disconnected />
      ) : (
        <>
          <Overlay />
          <TakeoverOffer />
          <DropTarget />
          <ReasonDialog />
          <Toaster />
        </>
      )}
    </>
  );
}

function Screen({ section, name, attribute, tab, view, kind, id, list, pane }: Route): ReactNode {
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

function Overlay(): ReactNode {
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
