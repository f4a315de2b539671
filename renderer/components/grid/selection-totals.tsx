import type { ReactNode } from 'react';
import { failureOf } from '#renderer/api/failure.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { formatCount } from '#renderer/ui/format.ts';
import { useDebounced } from '#renderer/ui/use-debounced.ts';
import { isNumeric } from '#shared/data-type.ts';
import type { ResultColumn, View } from '#shared/view.ts';
import { addUp, termOf, type Term } from './cells/totals.ts';
import type { RowSet } from './row-set.ts';
import styles from './rows-panel.module.css';

/** The engine adds up more than this, even if they have all arrived. */
const MAX_CELLS = 20_000;
/** A selection that is still growing starts no scan. */
const DRAG_DELAY = 150;

type SelectionTotalsProps = Readonly<{
  view: View;
  rows: RowSet;
  columns: readonly ResultColumn[];
  top: number;
  bottom: number;
}>;

export function SelectionTotals({ view, rows, columns, top, bottom }: SelectionTotalsProps): ReactNode {
  const limit = bottom - top + 1;
  const atHand = limit * columns.length <= MAX_CELLS ? termsAtHand(rows, columns, top, bottom) : undefined;
  const input = { view, columns: columns.map(({ name }) => name), offset: top, limit };
  const key = JSON.stringify(input);
  const isSettled = useDebounced(key, DRAG_DELAY) === key;
  const { data, error } = useCommand('rows.totals', input, { enabled: !atHand && isSettled });
  const terms = atHand ?? (data && columns.flatMap(({ type }, index) => (data[index] ? { type, ...data[index] } : [])));
  if (!terms)
    return <span title={error ? failureOf(error).message : undefined}>{error ? 'Not added up' : 'Adding up…'}</span>;

  const { count, sum, mean } = addUp(terms);
  const [unit, ...others] = new Set(columns.filter(({ type }) => isNumeric(type)).map((column) => column.unit));
  const withUnit = (number: string | undefined): string | undefined =>
    number && unit && others.length === 0 ? `${number} ${unit}` : number;
  return (
    <span className={styles.totals} role="group" aria-label="Selected cells" aria-live="polite">
      {Object.entries({ Count: formatCount(count), Sum: withUnit(sum), Mean: withUnit(mean) }).map(
        ([name, value]) =>
          value && (
            <span key={name}>
              {name} <b>{value}</b>{' '}
            </span>
          ),
      )}
    </span>
  );
}

/** Undefined unless every cell has arrived. */
function termsAtHand(rows: RowSet, columns: readonly ResultColumn[], top: number, bottom: number): Term[] | undefined {
  const terms: Term[] = [];
  for (let row = top; row <= bottom; row++) {
    for (const { name, type } of columns) {
      const text = rows.cell(row, name);
      if (text === undefined) return undefined;
      terms.push(termOf(text, type));
    }
  }
  return terms;
}
