import { Component, type ReactNode } from 'react';
import { failureOf } from '#renderer/api/failure.ts';
import { Button } from '#renderer/ui/button.tsx';
import { FailureState } from '#renderer/ui/feedback.tsx';

type State = Readonly<{ cause: string | null }>;

export class ErrorBoundary extends Component<{ children: ReactNode }, State> {
  override state: State = { cause: null };

  static getDerivedStateFromError(error: unknown): State {
    return { cause: failureOf(error).message };
  }

  override render(): ReactNode {
    const { cause } = this.state;
    if (cause === null) return this.props.children;
    return (
      <FailureState failure={{ code: 'internal', message: 'This screen could not be shown', hint: cause }}>
        <Button onClick={() => location.reload()}>Reload</Button>
      </FailureState>
    );
  }
}
