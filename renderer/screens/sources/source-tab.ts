import type { ReactNode } from 'react';
import type { Route } from '#renderer/navigation/route.ts';

export type SourceTabProps = Readonly<{
  /** Without one, the tab lists its sources. */
  id: Route['id'];
  /** What the `Page` of that list takes. */
  frame: Readonly<{ title: string; tabs: ReactNode }>;
}>;
