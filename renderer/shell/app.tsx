import { Suspense, useDeferredValue, useEffect, useState, type ReactNode } from 'react';
import { host, useConnection } from '#renderer/api/connection.ts';
import { ReasonDialog } from '#renderer/components/privacy-levels/reason-dialog.tsx';
import { useSourceWatch } from '#renderer/components/status/use-refresh.ts';
import { actions, useShell } from '#renderer/navigation/actions.ts';
import { places } from '#renderer/navigation/places.ts';
import { href, sections, useRoute } from '#renderer/navigation/route.ts';
import { DatasetsPage } from '#renderer/screens/datasets/datasets-page.tsx';
import { TakeoverOffer } from '#renderer/screens/settings/users/takeover-dialog.tsx';
import { ViewAsBanner } from '#renderer/screens/settings/users/view-as-banner.tsx';
import { Loading } from '#renderer/ui/feedback.tsx';
import { isDialogOpen, useShortcuts } from '#renderer/ui/shortcut.ts';
import { Toaster } from '#renderer/ui/toaster.tsx';
import { dismissReadWarnings, undoLast, attempt } from '#renderer/ui/toasts.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { Disconnected } from './disconnected.tsx';
import { DropTarget } from './drop-target.tsx';
import { ErrorBoundary } from './error-boundary.tsx';
import { Sidebar } from './sidebar.tsx';
import styles from './shell.module.css';
import type * as Screens from './screens.tsx';

const shortcuts = {
  k: actions['command-palette'],
  o: actions['import-files'],
  z: undoLast,
  ...Object.fromEntries(sections.map((section) => [places[section].key, actions[`show-${section}`]])),
};

export function App(): ReactNode {
  const route = useDeferredValue(useRoute());
  const lost = useConnection((state) => state.lost);
  const isFirstScreen = route.section === 'datasets' && route.name === undefined && route.view !== 'deleted';
  const screens = useScreens(isFirstScreen);
  useShortcuts(shortcuts);
  useSourceWatch();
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
              {isFirstScreen ? <DatasetsPage /> : screens ? <screens.Screen {...route} /> : <Loading />}
            </ErrorBoundary>
          </Suspense>
        </main>
      </div>
      {lost ? (
        <Disconnected />
      ) : (
        <>
          {screens && <screens.Overlay />}
          <TakeoverOffer />
          <DropTarget />
          <ReasonDialog />
          <Toaster />
        </>
      )}
    </>
  );
}

/**
 * All but the first screen, loaded as soon as that is drawn or another is wanted. `lazy` would hold each back behind
 * its fallback for 300 ms.
 */
function useScreens(isFirstScreen: boolean): typeof Screens | undefined {
  const [screens, setScreens] = useState<typeof Screens>();
  const isListed = !useCommand('dataset.list', {}).isPending;
  const hasOverlay = useShell(({ overlay }) => overlay !== null);
  const isDue = isListed || hasOverlay || !isFirstScreen;
  useEffect(() => {
    if (isDue) attempt(import('./screens.tsx').then(setScreens));
  }, [isDue]);
  return screens;
}
