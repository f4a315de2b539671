import { strictest } from '#shared/features/privacy.ts';
import type { Intake } from '#main/store/tables/writes.ts';
import type { Feed } from '../mapping/map-columns.ts';
import type { Upload } from '../upload.ts';
import { digestOf } from '#main/system/digest.ts';
import { columnsRead, type ColumnLevels } from './column-levels.ts';

/** What privacy levels need to know of an upload: a formula or a copy is as sensitive as the columns that it reads. */
export function intakeOf({ incoming }: Upload, files: readonly ColumnLevels[]): Intake {
  const formulas = new Map<number, Set<number>>();
  const filled = new Set<number>();
  const texts = new Set<string>();
  for (const file of files) {
    for (const [id, feed] of file.feeds) {
      const byColumn = columnsRead(feed).map((column) => attributesFor(column, feed, file));
      if (byColumn.length === 0 || byColumn.some((ids) => ids.length === 0 || ids.includes(id))) filled.add(id);
      const read = byColumn.flat().filter((other) => other !== id);
      if (read.length === 0) continue;
      formulas.set(id, new Set([...(formulas.get(id) ?? []), ...read]));
      if ('formula' in feed) texts.add(feed.formula.text);
    }
  }
  const unmapped = files.flatMap((file, index) => {
    const mapped = new Set([...file.feeds.values()].flatMap((feed) => ('column' in feed ? [feed.column.field] : [])));
    const { record = [], recordNames } = incoming[index] ?? {};
    return record.flatMap(({ field, name }, place) =>
      mapped.has(field) ? [] : [file.stated(recordNames?.[place] ?? name) ?? file.stated(null) ?? 'P1'],
    );
  });
  return {
    formulas: Object.fromEntries(Array.from(formulas, ([id, read]) => [id, [...read]])),
    filled: [...filled],
    definition: digestOf([...texts]),
    unmapped: unmapped.length === 0 ? null : strictest(unmapped),
  };
}

/** The attributes that say how sensitive a column is, for a feed that reads it. */
function attributesFor(column: string, feed: Feed, file: ColumnLevels): readonly number[] {
  const [holders, namesakes] = [file.holders(column), file.namesakes(column)];
  if ('formula' in feed) return holders.length > 0 ? holders : namesakes;
  // Of two attributes that take one column, one is a copy of the other.
  const original = holders.find((id) => namesakes.includes(id));
  return original === undefined ? holders.slice(0, 1) : [original];
}
