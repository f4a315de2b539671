import { isNumeric } from '#shared/data-type.ts';
import type { DecimalMark } from '#shared/features/import.ts';
import { isValue, kindOf } from '#main/ingest/grid/cell-kind.ts';
import type { CellTable } from '#main/ingest/grid/cell-table.ts';
import { isFilled, type Cell } from '#main/ingest/grid/row.ts';
import { ALL_FAMILIES, propose } from '#main/ingest/types/propose.ts';
import { settle, type Evidence, type TypeHints } from '#main/ingest/types/settle.ts';

/** Values that read the same whatever stands beside them: ISO dates, booleans, and numbers with no mark or a sure point. */
const PLAIN = /^(?:-?\d+(?:\.(?:\d\d?|\d{4,}))?|-?(?:0|\d{4,})\.\d{3}|\d{4}-\d\d-\d\d.*|true|false|)$/i;
/** How a number or a date that starts with a letter may start, other than with a currency. */
const NAMED =
  /^(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*\W|^(?:nan|inf|true|false)/i;

/** What inference has settled for a column of one file that another file could settle otherwise. */
export type Convention = Readonly<{
  /** Equal for columns that can be typed together. Empty where every neighbour leads to the same result. */
  key: string;
  /** It stays text for what its values have in common, as codes such as 12E3 do. A neighbour's values would hide that. */
  isText?: true;
  /** Only the user can settle it. */
  isOpen?: true;
  /** Where its values read either way: the mark that the rest of its file settled on. */
  decimalMark?: DecimalMark;
}>;

/**
 * A batch's types are inferred from all its rows at once. So that each file is read as it would be alone, this runs
 * the same inference on the file's own values, and files share a batch only where it settles the same things.
 */
export function conventionsOf(
  rows: readonly (readonly (Cell | undefined)[])[],
  { source, headers, columns: plans }: CellTable,
  hints: TypeHints,
): Convention[] {
  const studied: Evidence[] = [];
  const study = (column: number): Evidence => {
    if (studied[column]) return studied[column];
    const { families = ALL_FAMILIES, typedMarks } = plans?.[column] ?? {};
    const values = [...new Set(rows.map((cells) => cells[column]))].filter(isValue);
    const readings =
      values.length === 0 ? [] : propose(values, families).flatMap((candidates) => candidates.slice(0, 1));
    return (studied[column] = { families, typedMarks, values, readings });
  };
  const columns = Array.from({ length: source.width }, (_, column) => column);
  let settleOne: ReturnType<typeof settle> | undefined;
  return columns.map((column) => {
    // A column with neither a name nor a value is left out.
    if (!headers[column]?.trim() && !rows.some((cells) => isFilled(cells[column]))) return { key: 'none' };
    const odd = rows.find((cells) => !PLAIN.test(cells[column] ?? '') && isValue(cells[column]))?.[column];
    if (!odd || plans?.[column]?.nestedType || isWord(odd)) return { key: '' };
    const evidence = study(column);
    const [first, rival] = evidence.readings;
    if (first === undefined) return evidence.values.some(isWord) ? { key: '' } : { key: 'text', isText: true };
    const style = [first.spelling.unit, evidence.values.some((value) => /^\s*\+/.test(value)) ? '+' : undefined].join(
      '',
    );
    if (rival === undefined) return { key: (first.assumes === '.' ? '' : (first.assumes ?? '')) + style };

    const { type, question, spelling } = (
      isNumeric(first.type) ? (settleOne ??= settle(columns.map(study), hints)) : settle([], hints)
    )(evidence);
    if (question) return { key: question + style + (evidence.typedMarks ?? ''), isOpen: true };
    if (type.kind === 'string') return { key: 'text', isText: true };
    if (!isNumeric(first.type))
      return {
        key: evidence.readings.find((one) => one.spelling.dateFormats === spelling?.dateFormats)?.assumes ?? '',
      };
    const decimalMark = spelling?.decimalMark ?? '.';
    return { key: (decimalMark === '.' ? '' : decimalMark) + style, decimalMark };
  });
}

/** One such value makes text of its column, in any file and beside any other values. */
function isWord(value: string): boolean {
  return (
    /^[^-+\u2212(.,\d\s\p{Sc}]/u.test(value) &&
    !NAMED.test(value) &&
    kindOf(value) === 'text' &&
    !/^[A-Z]{3} ?-?[\d.,]+$/.test(value)
  );
}
