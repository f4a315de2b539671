import {
  FAST_DECIMAL_DIGITS,
  isNumeric,
  MAX_DECIMAL_DIGITS,
  types,
  type DataType,
  type TypeChoice,
} from '#shared/data-type.ts';
import type { ReadOptions } from '#shared/features/import.ts';
import { countOf } from '#shared/names.ts';
import { sql } from '#shared/sql.ts';
import { FileProblem } from '#main/ingest/problems/file-problem.ts';
import { listed, quoted } from '#main/ingest/problems/wording.ts';
import { type ReadColumn, type ReadResult } from '#main/ingest/reader.ts';
import type { IngestContext } from '#main/ingest/staged-file.ts';
import { isNumber, standardNumber } from '#shared/number-text.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { isMisfit, readAs, type StoredColumn } from '#main/store/values/stored-column.ts';
import { HOW_TO_ANSWER } from './settle.ts';

const EXAMPLES = 3;

/** Gives columns the types that the user asked for, and refuses any that would lose a value unless that is allowed. */
export async function chooseTypes(
  { segmentPath, columns }: ReadResult,
  { types: choices = [], allowMisfits }: ReadOptions,
  context: IngestContext,
): Promise<ReadColumn[]> {
  const chosen = [...columns];
  for (const { column: name, type: choice } of choices) {
    const index = columns.findIndex((column) => column.name.toLowerCase() === name.trim().normalize().toLowerCase());
    const column = columns[index];
    if (column === undefined) {
      const names = listed(columns.map((other) => quoted(other.name)));
      throw new FileProblem(`it has no column named ${quoted(name)}`, `Its columns are ${names}.`);
    }
    const hasType = column.type.kind === choice;
    const type = hasType ? column.type : await typeFor(choice, column, segmentPath, context);
    const misfits = choice === 'string' || hasType ? undefined : await misfitsOf(column, type, segmentPath, context);
    if (misfits && !allowMisfits) {
      throw new FileProblem(
        `${misfits.count} of ${quoted(column.name)} would not fit the type ${type.kind}, such as ${misfits.examples}`,
        'Choose another type, or read them as null (--allow-misfits).',
      );
    }
    const note =
      misfits && `has null for ${misfits.count} that did not fit the type ${type.kind}, such as ${misfits.examples}.`;
    // A type that the user chose says something even of a column with no values.
    chosen[index] = {
      ...column,
      type,
      empty: false,
      onlyMarkers: undefined,
      typeChosen: true,
      question: undefined,
      note,
    };
  }
  return chosen;
}

export async function typeFor(
  choice: TypeChoice,
  column: StoredColumn,
  path: string,
  context: Pick<IngestContext, 'engine' | 'signal'>,
): Promise<DataType> {
  if (choice !== 'decimal') return types[choice];
  const text = readAs(column, types.string);
  const spelling = column.spelling ?? {};
  const [row = []] = await context.engine.rows(
    sql`SELECT max(whole + exponent), min(fraction - exponent), max(fraction - exponent) FROM (
      SELECT length(regexp_extract(number, '^[-+]?0*(\\d*)', 1)) AS whole,
        length(regexp_extract(number, '\\.(\\d*)', 1)) AS fraction,
        coalesce(TRY_CAST(regexp_extract(number, '[eE](.*)', 1) AS INTEGER), 0) AS exponent
      FROM (SELECT ${standardNumber(text, spelling)} AS number FROM ${parquetScan(path)}
        WHERE ${isNumber(text, spelling)}))`,
    { signal: context.signal },
  );
  const [whole = 0, fewest = 0, most = 0] = row.map((value) => Math.max(0, Number(value)));
  const precision = whole + most <= FAST_DECIMAL_DIGITS ? FAST_DECIMAL_DIGITS : MAX_DECIMAL_DIGITS;
  return { kind: 'decimal', precision, scale: Math.min(most, Math.max(0, precision - whole)), padded: fewest === most };
}

async function misfitsOf(
  column: ReadColumn,
  type: DataType,
  path: string,
  context: IngestContext,
): Promise<Readonly<{ count: string; examples: string }> | undefined> {
  const { name, question } = column;
  if (question === (isNumeric(type) ? 'decimalMark' : 'dateOrder')) {
    throw new FileProblem(`the values of ${quoted(name)} can be read in two ways`, HOW_TO_ANSWER[question]);
  }
  const [[count, examples] = []] = await context.engine.rows(
    sql`SELECT count(*), min(DISTINCT left(${readAs(column, types.string)}, 100), ${EXAMPLES})
      FROM ${parquetScan(path)} WHERE ${isMisfit(column, type)}`,
    { signal: context.signal },
  );
  if (!Array.isArray(examples)) return undefined;
  const shown = examples.filter((value) => typeof value === 'string').map(quoted);
  return { count: countOf(Number(count), 'value'), examples: shown.join(', ') };
}
