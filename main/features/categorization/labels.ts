import { categoryKey, MAX_CATEGORIES, type Category, type UnusedLabel } from '#shared/features/categorization.ts';
import { UserError } from '#shared/errors.ts';
import { groupBy } from '#shared/group-by.ts';
import { sql, sqlName, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import type { Reader } from '#main/query/checked-source.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';
import type { GatedRows, RowAttribute } from '#main/features/stages/gated-rows.ts';
import { scanProjectFile } from '#main/features/stages/project-files.ts';
import { Taxonomy, unrenamed } from './taxonomy/taxonomy.ts';

/** The project's files. Labels and predictions keep the names that they were given, and the taxonomy says what those mean now. */
export const FILES = {
  /** `path`, `former_paths`. Absent while the categories come from the labels. */
  taxonomy: 'taxonomy',
  /** `id`, `label`. */
  handLabels: 'hand-labels',
  /** `id`, and three of `guess_N` and `chance_N`. */
  guesses: 'guesses',
  /** `category`, `tested`, `correct`. */
  validation: 'validation',
} as const;

export const NO_HAND_LABELS = sql`(SELECT '' AS id, '' AS label WHERE false)`;

export type LabelInputs = Readonly<{
  project: number;
  unified: GatedRows | null;
  labelAttribute: RowAttribute | undefined;
}>;

export type Labels = Readonly<{
  taxonomy: Taxonomy;
  /** Null while the categories come from the labels. */
  stored: readonly Category[] | null;
  /** Every label in use, as it is spelt. */
  spellings: readonly string[];
  unused: readonly UnusedLabel[];
  hand: Sql;
}>;

export function valueText({ column, type }: RowAttribute): Sql {
  return textOf(sqlName(column), type);
}

export function idOf(unified: GatedRows): Sql {
  return sql`CAST(${unified.columnOf('tamr_id')} AS VARCHAR)`;
}

export function listOf(values: readonly (string | number | null)[], type: Sql): Sql {
  // One literal, as the engine is slow to parse a list of thousands.
  return sql`unnest(CAST(CAST(${JSON.stringify(values)} AS JSON) AS ${type}[]))`;
}

export async function loadLabels({ project, unified, labelAttribute }: LabelInputs, reader: Reader): Promise<Labels> {
  const { workspace, engine, signal } = reader;
  const file = await scanProjectFile(workspace, project, FILES.taxonomy);
  const hand = (await scanProjectFile(workspace, project, FILES.handLabels)) ?? NO_HAND_LABELS;
  const given =
    unified && labelAttribute ? sql`UNION ALL SELECT ${valueText(labelAttribute)} FROM (${unified.query})` : sql``;
  const counted = (await engine.rows(
    sql`SELECT label, count(*) AS n FROM (SELECT label FROM ${hand} ${given}) WHERE label IS NOT NULL
      GROUP BY label ORDER BY n DESC, label LIMIT ${MAX_CATEGORIES + 1}`,
    { signal },
  )) as [label: string, count: string][];
  if (counted.length > MAX_CATEGORIES)
    throw new UserError(
      'refused',
      `The labels have more than ${MAX_CATEGORIES.toLocaleString('en')} different values.`,
      {
        hint: 'Check that the label attribute is the one that holds categories.',
      },
    );
  const labels = counted
    .map(([label, count]) => ({ label, key: categoryKey(label), count: Number(count) }))
    .filter(({ key }) => key !== '');

  const taxonomy = file
    ? await readTaxonomyFile(file, reader)
    : new Taxonomy(fromLabels(labels.map(({ label }) => label)));
  const unused = groupBy(
    labels.filter(({ label }) => taxonomy.resolve(label) === undefined),
    ({ key }) => key,
  );
  return {
    taxonomy,
    stored: file && taxonomy.categories,
    spellings: labels.map(({ label }) => label),
    unused: Array.from(unused, ([key, same]) => ({
      label: same[0]!.label,
      rowCount: same.reduce((sum, { count }) => sum + count, 0),
      isAmbiguous: taxonomy.meaningsOf(key).length > 1,
    })),
    hand,
  };
}

/** Each label that is saved needs the taxonomy, which may be large. A file never changes. */
const lastRead = new WeakMap<Workspace, Readonly<{ file: string; taxonomy: Taxonomy }>>();

export async function readTaxonomyFile(file: Sql, { workspace, engine, signal }: Reader): Promise<Taxonomy> {
  const last = lastRead.get(workspace);
  if (last?.file === file.text) return last.taxonomy;
  const rows = (await engine.rows(sql`SELECT path, former_paths FROM ${file}`, { signal })) as [string, string[]][];
  const taxonomy = new Taxonomy(rows.map(([path, formerPaths]) => ({ path, formerPaths })));
  lastRead.set(workspace, { file: file.text, taxonomy });
  return taxonomy;
}

/** In alphabetical order, each in its most common spelling. */
function fromLabels(commonestFirst: readonly string[]): Category[] {
  const { compare } = new Intl.Collator('en', { numeric: true });
  return new Taxonomy(unrenamed(commonestFirst)).categories.toSorted((a, b) => compare(a.path, b.path));
}

/** A table of the `name`s that mean a category, each with its `category`. */
export function meaningsTable(taxonomy: Taxonomy, names: readonly string[]): Sql {
  const distinct = [...new Set(names)];
  const categories = distinct.map((name) => taxonomy.resolve(name) ?? null);
  return sql`(FROM (SELECT ${listOf(distinct, sql`VARCHAR`)} AS name, ${listOf(categories, sql`VARCHAR`)} AS category)
    WHERE category IS NOT NULL)`;
}

/** The unified rows with their `id`, `hand` label and `verified` category. A hand label wins over the attribute. */
export function labelledRows(unified: GatedRows, labelAttribute: RowAttribute | undefined, labels: Labels): Sql {
  const given = labelAttribute ? valueText(labelAttribute) : sql`CAST(NULL AS VARCHAR)`;
  return sql`WITH meanings AS ${meaningsTable(labels.taxonomy, labels.spellings)}
    SELECT u.*, by_hand.category AS hand, coalesce(by_hand.category, by_attribute.category) AS verified
    FROM (SELECT *, ${idOf(unified)} AS id, ${given} AS given FROM (${unified.query})) u
    LEFT JOIN (SELECT id, category FROM ${labels.hand} JOIN meanings ON name = label) by_hand ON by_hand.id = u.id
    LEFT JOIN meanings by_attribute ON by_attribute.name = u.given`;
}
