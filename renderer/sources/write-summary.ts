import { formatCount } from '#renderer/ui/format.ts';
import type { WriteCounts } from '#shared/history.ts';

/** Such as "2 inserted, 1 deleted". */
export function countsText({ inserted, updated, deleted }: WriteCounts): string {
  const parts = Object.entries({ inserted, updated, deleted }).filter(([, count]) => count > 0);
  return parts.map(([verb, count]) => `${formatCount(count)} ${verb}`).join(', ') || 'No rows';
}
