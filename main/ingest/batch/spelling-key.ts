import { isFilled, type Cell } from '#main/ingest/grid/row.ts';
import { ALL_FAMILIES, propose } from '#main/ingest/types/propose.ts';
import { settle, type Evidence, type TypeHints } from '#main/ingest/types/settle.ts';

/** Values that read the same whatever stands beside them: words, ISO dates, and numbers with no mark or a sure point. */
const PLAIN = /^(?:-?\d+(?:\.(?:\d\d?|\d{4,}))?$|-?(?:0|\d{4,})\.\d{3}$|\d{4}-\d\d-\d\d|[A-Za-z]|$)/;

export type SpellingKey = Readonly<{
  columns: readonly string[];
  /** One column's decimal point settles another's. In a batch, the first may turn out to be text. */
  lendsPoint: boolean;
}>;

/**
 * A batch's types are inferred from all its rows at once. So that no file's dates or numbers are settled by another
 * file's, files share a batch only if this says the same of them: what each column's own values settle or leave open.
 */
export function spellingKey(
  rows: readonly (readonly (Cell | undefined)[])[],
  width: number,
  headers: readonly string[],
  hints: TypeHints,
): SpellingKey {
  const valuesOf = (column: number): string[] => [...new Set(rows.map((cells) => cells[column]).filter(isFilled))];
  const studied: Evidence[] = [];
  const study = (column: number): Evidence => {
    if (studied[column]) return studied[column];
    const values = valuesOf(column);
    const readings = values.length === 0 ? [] : propose(values, ALL_FAMILIES).flatMap((ladder) => ladder.slice(0, 1));
    return (studied[column] = { families: ALL_FAMILIES, values, readings });
  };
  const columns = Array.from({ length: width }, (_, column) => column);
  let whole: Readonly<{ settleOne: ReturnType<typeof settle>; hasSurePoint: boolean }> | undefined;
  let lendsPoint = false;
  const keys = columns.map((column) => {
    // A column with neither a name nor a value is left out.
    if (!headers[column]?.trim() && valuesOf(column).length === 0) return 'none';
    if (rows.every((cells) => PLAIN.test(cells[column] ?? ''))) return '';
    const evidence = study(column);
    const [first, rival] = evidence.readings;
    // Text stays text whatever joins it.
    if (first === undefined) return '';
    if (rival === undefined) return first.assumes === '.' ? '' : (first.assumes ?? '');
    if (first.assumes !== '.') return 'either order';
    // In a format with numbers of its own, a point needs no proof.
    if (hints.separator === undefined && !evidence.values.some((value) => value.includes(','))) return '';
    whole ??= {
      settleOne: settle(columns.map(study), hints),
      hasSurePoint: columns.map(study).some(({ readings }) => readings.length === 1 && readings[0]?.assumes === '.'),
    };
    const { question, spelling } = whole.settleOne(evidence);
    // The file brings the proof of its decimal point along, so which of its columns needed that does not matter.
    if (whole.hasSurePoint && question === undefined && spelling?.decimalMark === undefined) {
      lendsPoint = true;
      return '';
    }
    return `either mark: ${question ?? spelling?.decimalMark ?? '.'}, ${spelling?.groupMarks}`;
  });
  return { columns: keys, lendsPoint };
}
