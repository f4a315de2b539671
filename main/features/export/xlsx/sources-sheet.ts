import { types } from '#shared/data-type.ts';
import { describeHighest, isStricter, strictest, type ExportPlan } from '#shared/features/privacy.ts';
import { countOf } from '#shared/names.ts';
import type { Actor } from '#main/privacy/actor.ts';
import { levelsOf, taggedLevelsOf, type Levels } from '#main/privacy/levels.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { projectWriting } from '#main/store/catalog/projects.ts';
import { datasetsBehind, filesRead, type DatasetBehind } from '../datasets-behind.ts';
import { listedRows, type ListedColumn } from '../listed-rows.ts';
import type { OpenTable, Rows } from '../output.ts';

const MAX_LISTED_FILES = 100;

type Line = Readonly<{ sheet?: string; what: string; name?: string; rows?: number; at?: string; note?: string }>;
type Sheet = OpenTable & Readonly<{ name: string; rowCount: number }>;

const lineColumns: readonly ListedColumn<Line>[] = [
  { name: 'Sheet', type: types.string, text: ({ sheet = '' }) => sheet },
  { name: 'What', type: types.string, text: ({ what }) => what },
  { name: 'Name', type: types.string, text: ({ name = '' }) => name },
  { name: 'Rows', type: types.long, text: ({ rows }) => String(rows ?? '') },
  { name: 'When (UTC)', type: { kind: 'timestamp', instant: false }, text: ({ at = '' }) => at.slice(0, 19) },
  { name: 'Note', type: types.string, text: ({ note = '' }) => note },
];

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
  return listedRows(lines, lineColumns);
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
  let withheld = 0;
  for (const dataset of datasetsBehind(catalog, [{ view, checked }])) {
    const { id, write } = dataset;
    const highest = (levels: Levels): ExportPlan['level'] =>
      strictest([-id, ...levels.attributesOf(id)].map((one) => levels.of(one, write).level));
    if (isStricter(highest(levelsOf(catalog)), plan.level)) withheld += 1;
    else if (isStricter(highest(taggedLevelsOf(catalog)), plan.highestTagged)) withheld += 1;
    else {
      const project = projectWriting(catalog, id);
      lines.push({ ...dataset, what: 'Dataset', note: project && `Written by the project ${project.name}` });
      lines.push(...fileLines(catalog, dataset));
    }
  }
  const reason = 'Not described, as some of the data is stricter than this workbook';
  return withheld === 0 ? lines : [...lines, { what: 'Withheld', name: countOf(withheld, 'dataset'), note: reason }];
}

function fileLines(catalog: Catalog, dataset: DatasetBehind): Line[] {
  const files = filesRead(catalog, dataset);
  const note = `Read into ${dataset.name}`;
  const earlier = files.length - MAX_LISTED_FILES;
  return [
    ...(earlier > 0 ? [{ what: 'File', name: countOf(earlier, 'earlier file'), note }] : []),
    ...files.slice(-MAX_LISTED_FILES).map((file) => ({ ...file, what: 'File', note })),
  ];
}
