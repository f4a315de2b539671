import { digestOf, type Intake } from '#main/tables/writes.ts';
import type { Attribute } from '#main/workspace/datasets.ts';
import type { Prepared } from './prepare.ts';

/** What privacy levels need to know of an upload: a formula is as sensitive as the columns that it reads. */
export function intakeOf({ upload, target }: Prepared, idOf: (attribute: Pick<Attribute, 'id'>) => number): Intake {
  const formulas = new Map<number, Set<number>>();
  const sources = new Set<string>();
  let hasUnmapped = false;
  target.feeds.forEach((feeds, index) => {
    const fed = [...feeds];
    const holders = (name: string): number[] =>
      fed.flatMap(([id, feed]) => ('column' in feed && feed.column.name === name ? [idOf({ id })] : []));
    const mapped = new Set(fed.flatMap(([, feed]) => ('column' in feed ? [feed.column.field] : [])));
    hasUnmapped ||= upload.incoming[index]?.record.some(({ field }) => !mapped.has(field)) ?? false;
    for (const [id, feed] of fed) {
      if (!('formula' in feed)) continue;
      const read = feed.formula.reads.flatMap(holders);
      if (read.length > 0) formulas.set(idOf({ id }), new Set([...(formulas.get(idOf({ id })) ?? []), ...read]));
      sources.add(feed.source);
    }
  });
  return {
    formulas: Object.fromEntries(Array.from(formulas, ([id, read]) => [id, [...read]])),
    definition: digestOf([...sources]),
    hasUnmapped,
  };
}
