import { useEffect, useState } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { useShell } from '#renderer/navigation/actions.ts';
import { attempt } from '#renderer/ui/toasts.ts';
import type * as Screens from './screens.tsx';

/**
 * All but the first screen, loaded as soon as that is drawn or another is wanted. `lazy` would hold each back behind
 * its fallback for 300 ms.
 */
export function useScreens(isFirstScreen: boolean): typeof Screens | undefined {
  const [screens, setScreens] = useState<typeof Screens>();
  const isListed = !useCommand('dataset.list', {}).isPending;
  const hasOverlay = useShell(({ overlay }) => overlay !== null);
  const isDue = isListed || hasOverlay || !isFirstScreen;
  useEffect(() => {
    if (isDue) attempt(import('./screens.tsx').then(setScreens));
  }, [isDue]);
  return screens;
}
