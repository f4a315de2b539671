import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { useEffect, useState, type ReactNode } from 'react';
import type { WorkspaceInfo } from '#shared/model.ts';
import { queryClient } from '#renderer/api/connection.ts';
import { ignoreRepeatedClicks } from '#renderer/ui/single-click.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { RecoveryScreen } from '#renderer/screens/settings/recovery-screen.tsx';
import { Loaded, Loading } from '#renderer/ui/feedback.tsx';
import { App } from './app.tsx';
import { Disconnected } from './disconnected.tsx';
import { ErrorBoundary } from './error-boundary.tsx';

export function mount(isConnected: boolean): void {
  ignoreRepeatedClicks();
  const root = createRoot(document.getElementById('root') ?? document.body);
  if (!isConnected) return root.render(<Disconnected />);
  root.render(
    <QueryClientProvider client={queryClient}>
      <ErrorBoundary>
        <UserGate>
          <App />
        </UserGate>
      </ErrorBoundary>
    </QueryClientProvider>,
  );
}

/**
 * Shows the app once it is known whose rights apply. When they change, here or in another window, the page is loaded
 * again: only that is sure to drop every reply, row, half-typed value and Undo of the user before.
 */
function UserGate({ children }: { children: ReactNode }): ReactNode {
  const workspace = useCommand('workspace.info', {});
  if (workspace.error && failureOf(workspace.error).code === 'bad-workspace')
    return <RecoveryScreen failure={failureOf(workspace.error)} />;
  if (!workspace.data) return <Loaded query={workspace}>{() => null}</Loaded>;
  return <WhileSameRights workspace={workspace.data}>{children}</WhileSameRights>;
}

function WhileSameRights({ workspace, children }: { workspace: WorkspaceInfo; children: ReactNode }): ReactNode {
  const rights = JSON.stringify([workspace.user, workspace.role, workspace.clearance]);
  const [first] = useState(rights);
  const changed = rights !== first;
  useEffect(() => {
    if (changed) location.reload();
  }, [changed]);
  return changed ? <Loading /> : children;
}
