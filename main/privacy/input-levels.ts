import { UserError } from '#shared/errors.ts';
import type { Table } from '#shared/language/check/table.ts';
import { isCleared, type Clearance } from '#shared/features/privacy.ts';
import { storedRowCount, type TableState } from '#main/store/tables/table-state.ts';
import { lineageAt, type Lineage } from '#main/store/tables/lineage.ts';
import { sourceName } from './explain.ts';
import { levelsOf, strictestOf, type ExplainedLevel } from './levels.ts';

export type KeptInputs = Readonly<{
  state: TableState;
  explainedLevels: ReadonlyMap<number, ExplainedLevel>;
  withheld: readonly string[];
}>;

/** What each input gave each column, for a project's output whose every row stands for a row of one input. */
export function lineageByInput({ catalog, dataset }: TableState): Lineage['byInput'] {
  return dataset.derived ? lineageAt(catalog, dataset.writeIndex)?.byInput : undefined;
}

/** Leaves out the rows of each input that gave one of the table's columns a value stricter than the level. */
export function keepInputs(state: TableState | undefined, table: Table, level: Clearance): KeptInputs {
  const byInput = state && lineageByInput(state);
  if (state === undefined || byInput === undefined) {
    const hint =
      "Only a project's unified dataset can, and only if its script works row by row. Withhold columns instead.";
    throw new UserError('refused', 'These rows cannot be told apart by their source.', { hint });
  }
  const { catalog, dataset } = state;
  const levels = levelsOf(catalog);
  const levelIn = (columns: Lineage['columns'], attribute: number): ExplainedLevel => {
    const stored = levels.of(attribute, dataset.writeIndex);
    // A tag on the output itself holds for all its rows.
    if (stored.because === 'lowered' || columns[attribute] === undefined) return stored;
    const own = levels.tagOf(attribute) ?? levels.tagOf(-dataset.id);
    const given = columns[attribute].map((source) => levels.of(source, dataset.writeIndex - 1));
    return strictestOf([...given, { ...stored, level: own ?? 'P1' }]);
  };
  const shown = [...table.columns.values()].flatMap(({ sources }) => [...sources]);
  const inputs = Object.entries(byInput)
    .map(([id, columns]) => ({ id: Number(id), columns }))
    .filter(({ id }) => state.segments.some(({ layout }) => layout.input === id));
  const kept = inputs.filter(({ columns }) =>
    shown.every((attribute) => isCleared(level, levelIn(columns, attribute).level)),
  );
  const segments = state.segments.filter(({ layout }) => kept.some(({ id }) => id === layout.input));
  if (kept.length === 0)
    throw new UserError('refused', `Every input holds values stricter than ${level}, so there is nothing to export.`);
  return {
    state: { ...state, segments, dataset: { ...dataset, rowCount: storedRowCount(segments) } },
    explainedLevels: new Map(
      shown.map((attribute) => [attribute, strictestOf(kept.map(({ columns }) => levelIn(columns, attribute)))]),
    ),
    withheld: inputs.filter((input) => !kept.includes(input)).map(({ id }) => sourceName(catalog, -id).dataset),
  };
}
