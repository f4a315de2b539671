import { lazy } from 'react';

/** The editor and CodeMirror load when a script is first shown. */
export const LazyEditor = lazy(async () => ({ default: (await import('./transform-editor.tsx')).TransformEditor }));
