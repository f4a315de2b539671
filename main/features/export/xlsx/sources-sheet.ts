import { types } from '#shared/data-type.ts';
import { describeHighest, isStricter, strictest, type ExportPlan } from '#shared/features/privacy.ts';
import { countOf, fileNameOf } from '#shared/names.ts';
import { sql, sqlList, sqlName, sqlType } from '#shared/sql.ts';
import type { Actor } from '#main/privacy/actor.ts';
import { levelsOf, taggedLevelsOf, type Levels } from '#main/privacy/levels.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { projectWriting } from '#main/store/catalog/projects.ts';
import { lineagesOf } from '#main/store/tables/lineage.ts';
import { contributingWrites } from '#main/store/tables/writes.ts';
import type { OpenTable, Rows } from '../output.ts';

const MAX_LISTED_FILES = 100;

type Line = Readonly<{ sheet?: string; what: string; name?: string; rows?: number; at?: string; note?: string }>;
type Sheet = OpenTable & Readonly<{ name: string; rowCount: number }>;

const lineColumns = [
  { key: 'sheet', name: 'Sheet', type: types.string },
  { key: 'what', name: 'What', type: types.string },
  { key: 'name', name: 'Name', type: types.string },
  { key: 'rows', name: 'Rows', type: types.long },
  { key: 'at', name: 'When (UTC)', type: { kind: 'timestamp', instant: false } },
  { key: 'note', name: 'Note', type: types.string },
] as const;

/** The rows of the sheet that says who made a workbook, and from which datasets and files. */
export function sourcesTable(
  catalog: Catalog,
  sheets: readonly Sheet[],
  plan: ExportPlan,
  actor: Actor,
): Rows & Readonly<{ rowCount: number }> {
  const note = `Highest privacy level: ${describeHighest(plan)}`;
  const lines: Line[] = [
    { what: 'Exported by', name: actor.name, at: new Date().toISOString(), note },
    ...sheets.flatMap((sheet) => linesOf(catalog, sheet, plan).map((line) => ({ ...line, sheet: sheet.name }))),
  ];
  const rows = lines.map(
    (line, index) =>
      sql`(${index}, ${sqlList(lineColumns.map(({ key }) => (key === 'at' ? line.at?.slice(0, 19) : line[key]) ?? null))})`,
  );
  const names = sqlList(lineColumns.map(({ key }) => sqlName(key)));
  return {
    rowCount: lines.length,
    columns: lineColumns.map(({ key, name, type }) => ({
      name,
      type,
      value: sql`CAST(source.${sqlName(key)} AS ${sqlType(type)})`,
    })),
    pieces: [sql`(SELECT * FROM (VALUES ${sqlList(rows)}) AS lines(place, ${names}) ORDER BY place) AS source`],
  };
}

/**
 * The name of a file or a dataset, and its number of rows, can give away what it holds. So a dataset that has anything
 * stricter than the export is only counted, and no filter or withheld column is ever named.
 */
function linesOf(catalog: Catalog, { view, checked, rowCount }: Sheet, plan: ExportPlan): Line[] {
  const { source } = view;
  const isFiltered = Boolean(view.search) || Boolean(view.filters?.length);
  const lines: Line[] = [
    source.kind === 'dataset'
      ? { what: 'Rows of', name: source.dataset, rows: rowCount, note: isFiltered ? 'Filtered' : undefined }
      : { what: 'Rows of', name: 'A query', rows: rowCount },
  ];
  const seen = new Set<number>();
  let withheld = 0;
  const visit = (dataset: number, asOf: number): void => {
    const state = catalog.first<{ name: string; rows: number; at: string; write: number }>(
      `SELECT name, row_count AS rows, written_at AS at, write_index AS write FROM writes JOIN datasets ON id = dataset_id
       WHERE dataset_id = ? AND write_index <= ? ORDER BY write_index DESC LIMIT 1`,
      dataset,
      asOf,
    );
    if (state === undefined || seen.has(dataset)) return;
    seen.add(dataset);
    const range = contributingWrites(catalog, dataset, state.write);
    const highest = (levels: Levels): ExportPlan['level'] =>
      strictest([-dataset, ...levels.attributesOf(dataset)].map((one) => levels.of(one, state.write).level));
    if (isStricter(highest(levelsOf(catalog)), plan.level)) withheld += 1;
    else if (isStricter(highest(taggedLevelsOf(catalog)), plan.highestTagged)) withheld += 1;
    else {
      const project = projectWriting(catalog, dataset);
      lines.push({ ...state, what: 'Dataset', note: project && `Written by the project ${project.name}` });
      lines.push(...fileLines(catalog, dataset, state.name, range));
    }
    for (const { lineage, writeIndex } of lineagesOf(catalog, dataset, range).toReversed())
      for (const read of lineage.datasets) visit(read, writeIndex - 1);
  };
  const asOf = (source.kind === 'dataset' ? source.writeIndex : undefined) ?? Number.MAX_SAFE_INTEGER;
  for (const dataset of checked.context.datasets.keys()) visit(dataset, asOf);
  const reason = 'Not described, as some of the data is stricter than this workbook';
  return withheld === 0 ? lines : [...lines, { what: 'Withheld', name: countOf(withheld, 'dataset'), note: reason }];
}

/** Names only, since a folder's path says more about a machine than about the data. */
function fileLines(catalog: Catalog, dataset: number, name: string, range: readonly [number, number]): Line[] {
  const files = catalog.all<{ uri: string; rows: number; at: string }>(
    `SELECT uri, f.row_count AS rows, written_at AS at, max(f.id) AS latest FROM writes JOIN source_files f USING (write_index)
     WHERE dataset_id = ? AND write_index BETWEEN ? AND ? AND kind <> 'edit' GROUP BY uri ORDER BY latest`,
    dataset,
    ...range,
  );
  const note = `Read into ${name}`;
  const earlier = files.length - MAX_LISTED_FILES;
  return [
    ...(earlier > 0 ? [{ what: 'File', name: countOf(earlier, 'earlier file'), note }] : []),
    ...files
      .slice(-MAX_LISTED_FILES)
      .map(({ uri, rows, at }) => ({ what: 'File', name: fileNameOf(uri), rows, at, note })),
  ];
}
