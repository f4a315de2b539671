import { hasRights } from '#renderer/api/rights.ts';
import { hasGaps } from '#shared/language/withheld.ts';
import type { ProjectDetail } from '#shared/model.ts';

/** One script with gaps makes all of a project read-only. */
export function hasWithheldValues({ script, inputScripts }: ProjectDetail): boolean {
  return hasGaps([script, ...inputScripts.map((one) => one.script)]);
}

export function canChange(project: ProjectDetail): boolean {
  return hasRights('curator') && !hasWithheldValues(project);
}
