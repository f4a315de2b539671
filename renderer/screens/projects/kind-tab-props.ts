import type { ProjectDetail } from '#shared/model.ts';

/** `run` is the page's Run button, which saves the scripts first and shows progress. It does nothing while `isRunning`. */
export type KindTabProps = Readonly<{ project: ProjectDetail; run: () => void; isRunning: boolean }>;
