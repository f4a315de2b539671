import { join } from 'node:path';
import { types, type DataType } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import type { GoldenRule } from '#shared/features/golden-rules.ts';
import { goldenRuleOf } from '#shared/features/mastering-settings.ts';
import { listNames } from '#shared/names.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import { refuseNewestByText } from '#main/store/catalog/project-settings.ts';
import type { RowAttribute } from '#main/features/stages/gated-rows.ts';
import type { StageRun } from '#main/features/stages/stage.ts';
import { carriedColumns, type NewOutput } from '#main/features/stages/write-output.ts';
import { sourceRanks } from './source-ranks.ts';

/** Each attribute's query reads a file's whole list of columns, and the engine cannot join a thousand files at once. */
const ATTRIBUTES_PER_FILE = 32;

/** How one attribute's value is chosen. The record with the greatest `preference` wins. */
export type Choice = Readonly<{
  attribute: RowAttribute;
  rule: GoldenRule;
  preference: Sql | null;
  /** What else the choice depends on. */
  reads: readonly RowAttribute[];
  warnings: readonly string[];
}>;

/** `sources` are the values of `origin_source_name`. */
export async function choiceOf(run: StageRun, attribute: RowAttribute, sources: readonly string[]): Promise<Choice> {
  const { settings, unified, workspace, project } = run;
  const { name, column, type } = attribute;
  const rule = goldenRuleOf(settings, name);
  const plain = { attribute, rule, preference: null, reads: [], warnings: [] };
  const named = (wanted: string): RowAttribute[] => unified.attributes.filter((one) => one.name === wanted);
  switch (rule.rule) {
    case 'most-common':
      return plain;
    case 'longest':
      return { ...plain, preference: sql`length(trim(${textOf(sqlName(column), type)}))` };
    case 'newest': {
      if (rule.by === undefined) return { ...plain, preference: sql`source_file` };
      const [by] = named(rule.by);
      if (by === undefined) {
        const message = `The golden rule of "${name}" takes the newest by "${rule.by}", which the unified dataset does not have.`;
        throw new UserError('refused', message, { hint: 'Change the rule.' });
      }
      refuseNewestByText(name, by);
      return { ...plain, preference: sqlName(by.column), reads: [by] };
    }
    case 'preferred-source': {
      const ranks = await workspace.read((catalog) => sourceRanks(catalog, project.id, rule));
      if (!ranks.some(([input]) => sources.includes(input))) {
        const message = `The golden rule of "${name}" prefers a source, but no row's origin_source_name names an input.`;
        throw new UserError('refused', message, { hint: 'Change the rule, or the script that replaces those names.' });
      }
      const lacking = ranks.filter(([, rank]) => rank === null).map(([input]) => input);
      const cases = ranks.map(([input, rank]) => sql`WHEN ${input} THEN ${rank === null ? null : -rank}`);
      const warning = `Preferred sources put ${listNames(lacking)} last, for lack of ${rule.values ? 'a listed value of ' : ''}the property "${rule.property}".`;
      return {
        ...plain,
        preference: sql`CASE ${unified.columnOf('origin_source_name')} ${sqlList(cases, sql` `)} END`,
        reads: named('origin_source_name'),
        warnings: lacking.length > 0 ? [warning] : [],
      };
    }
  }
}

function isEmpty(value: Sql, type: DataType): Sql {
  if (type.kind === 'string') return sql`regexp_matches(${value}, '[^\\s\\p{Z}]') IS NOT TRUE`;
  if (type.kind !== 'array') return sql`${value} IS NULL`;
  // Attributes that are merged as an array give [null, null] for a record that has neither.
  return sql`list_bool_and(list_transform(${value}, lambda item: ${isEmpty(sql`item`, type.element)})) IS NOT FALSE`;
}

/** For each cluster, in order: the row that wins, and its value. */
function winners(records: Sql, { attribute, preference }: Choice, index: number): Sql {
  const value = sqlName(attribute.column);
  const order = [sql`is_empty`, ...(preference ? [sql`preference DESC NULLS LAST`] : []), sql`times DESC`, sql`row`];
  return sql`SELECT ${value}, CAST(row AS INTEGER) AS ${sqlName(`row${index}`)} FROM (
      SELECT cluster_id, row, ${value}, ${isEmpty(value, attribute.type)} AS is_empty, ${preference} AS preference,
        count(*) OVER (PARTITION BY cluster_id, ${value}) AS times
      FROM ${records})
    QUALIFY row_number() OVER (PARTITION BY cluster_id ORDER BY ${sqlList(order)}) = 1 ORDER BY cluster_id`;
}

const sideBySide = (tables: readonly Sql[]): Sql => sqlList(tables, sql` POSITIONAL JOIN `);

export type GoldenRecords = Readonly<{ output: NewOutput; clustersFile: string; duplicateCount: number }>;

/** `placed` gives each row's `cluster_id` and `match_confidence`. `compared` decided the clusters. */
export async function writeGoldenRecords(
  { engine, signal, folder, unified }: StageRun,
  placed: Sql,
  choices: readonly Choice[],
  compared: readonly RowAttribute[],
  onProgress: (fraction: number) => void,
): Promise<GoldenRecords> {
  const write = async (name: string, query: Sql): Promise<{ path: string; rowCount: number; scan: Sql }> => {
    const path = join(folder, `${name}.parquet`);
    return {
      path,
      rowCount: await writeParquet(engine, query, path, { signal }),
      scan: sql`(FROM ${parquetScan(path)})`,
    };
  };
  const sizes = await write(
    'sizes',
    sql`SELECT cluster_id, count(*) AS size, min(match_confidence) AS confidence, min(row) AS first_row
      FROM (${placed}) GROUP BY cluster_id`,
  );
  // A record that is alone is its own golden record, so only the others are ranked.
  const several = await write('several', sql`FROM ${sizes.scan} WHERE size > 1 ORDER BY cluster_id`);
  const chosen = [several.scan];
  for (let first = 0; first < choices.length; first += ATTRIBUTES_PER_FILE) {
    const batch = choices.slice(first, first + ATTRIBUTES_PER_FILE);
    const read = new Set(batch.flatMap(({ attribute, reads }) => [attribute, ...reads]).map(({ column }) => column));
    const rivals = await write(
      `rivals-${first}`,
      sql`SELECT cluster_id, row, source_file, ${sqlList(Array.from(read, (column) => sqlName(column)))}
        FROM (${unified.query}) JOIN (${placed}) USING (row) SEMI JOIN ${several.scan} USING (cluster_id)`,
    );
    const won: Sql[] = [];
    for (const [at, choice] of batch.entries()) {
      const index = first + at;
      onProgress(index / (choices.length + 1));
      won.push((await write(`winners-${index}`, winners(rivals.scan, choice, index))).scan);
    }
    chosen.push((await write(`chosen-${first}`, sql`FROM ${sideBySide(won)}`)).scan);
  }
  const decided = sideBySide(chosen);
  const values = sqlList(choices.map(({ attribute }) => sqlName(attribute.column)));
  const { path, rowCount } = await write(
    'golden',
    sql`SELECT cluster_id, size, ${values} FROM ${decided}
      UNION ALL
      SELECT cluster_id, size, ${values} FROM ${sizes.scan} JOIN (${unified.query}) ON row = first_row WHERE size = 1
      ORDER BY cluster_id`,
  );
  const rows = sqlList(choices.map((_, index) => sqlName(`row${index}`)));
  const clusters = await write(
    'cluster-list',
    sql`SELECT cluster_id, size, confidence, first_row, [${rows}] AS golden_rows FROM ${decided}
      UNION ALL SELECT *, NULL FROM ${sizes.scan} WHERE size = 1 ORDER BY cluster_id`,
  );

  const id = { name: 'cluster_id', column: 'cluster_id', type: types.long, from: compared };
  const size = { name: 'cluster_size', column: 'size', type: types.long, from: compared };
  const carried = carriedColumns(
    choices.map(({ attribute }) => attribute),
    [id.name, size.name],
  );
  const golden = carried.columns.map((column, index) => ({
    ...column,
    from: [...column.from, ...(choices[index]?.reads ?? [])],
  }));
  const warnings = [...carried.warnings, ...choices.flatMap((choice) => choice.warnings)];
  return {
    output: {
      role: 'golden_records',
      path,
      rowCount,
      columns: [id, ...golden, size],
      key: id.name,
      groupedBy: compared,
      warnings,
    },
    clustersFile: clusters.path,
    duplicateCount: several.rowCount,
  };
}
