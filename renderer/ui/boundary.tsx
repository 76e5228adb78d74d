import { Component, type ReactNode } from 'react';
import { ErrorState } from './states.tsx';

interface BoundaryProps {
  /** Takes the place of the error page, for a part too small to hold one. */
  fallback?: ReactNode;
  children: ReactNode;
}

/** Keeps a view that fails to draw from taking the window with it. */
export class Boundary extends Component<BoundaryProps, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error };
  }

  override render(): ReactNode {
    const { error } = this.state;
    if (error === undefined) return this.props.children;
    if ('fallback' in this.props) return this.props.fallback;
    return (
      <ErrorState
        title="This view failed. Your agents are not affected."
        error={error}
        onRetry={() => this.setState({ error: undefined })}
      />
    );
  }
}
