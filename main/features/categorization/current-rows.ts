import { sql, type Sql } from '#shared/sql.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { labelledRows, loadLabels, meaningsTable } from './labels.ts';
import { requireUnified, type OpenProject } from './open-project.ts';
import type { Taxonomy } from './taxonomy/taxonomy.ts';

export type CurrentRows = Readonly<{
  taxonomy: Taxonomy;
  /** The labelled rows with the last run's guesses, and the best of those as the taxonomy now has it: `predicted`. */
  rows: Sql;
  validation: readonly Readonly<{ category: string; tested: number; correct: number }>[];
}>;

const NO_GUESSES = sql`(SELECT '' AS id, 0 AS row, '' AS guess_1, 0 AS chance_1, '' AS guess_2, 0 AS chance_2, '' AS guess_3, 0 AS chance_3 WHERE false)`;

/** Where every row stands now, with the labels and the edits of the taxonomy that came after the last run. */
export async function currentRows(opened: OpenProject, reader: Reader): Promise<CurrentRows> {
  const { lastRun, labelAttribute } = opened;
  const labels = await loadLabels(opened, reader);
  const learnt = lastRun
    ? await reader.engine.rows(sql`SELECT category, tested, correct FROM ${lastRun.validation}`, {
        signal: reader.signal,
      })
    : [];
  const validation = (learnt as [string, number, number][]).map(([category, tested, correct]) => ({
    category,
    tested,
    correct,
  }));
  const meanings = meaningsTable(
    labels.taxonomy,
    validation.map(({ category }) => category),
  );
  return {
    taxonomy: labels.taxonomy,
    validation,
    rows: sql`SELECT l.*, g.* EXCLUDE (id, row), m.category AS predicted
      FROM (${labelledRows(requireUnified(opened), labelAttribute, labels)}) l
      LEFT JOIN ${lastRun?.guesses ?? NO_GUESSES} g ON g.id = l.id LEFT JOIN ${meanings} m ON m.name = g.guess_1`,
  };
}
