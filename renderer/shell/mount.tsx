import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { queryClient } from '#renderer/api/connection.ts';
import { ignoreRepeatedClicks } from '#renderer/ui/single-click.ts';
import { App } from './app.tsx';
import { Disconnected } from './disconnected.tsx';
import { ErrorBoundary } from './error-boundary.tsx';
import { UserGate } from './user-gate.tsx';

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
