import { UserError } from '#shared/errors.ts';
import type { ComponentPreview } from '#shared/features/read-components.ts';
import { sql, sqlList, sqlName } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { incomingValue } from '#main/features/uploads/plan/incoming-values.ts';
import { stageSample } from '#main/ingest/read-file.ts';
import { BATCH_FIELDS } from '#main/ingest/staged-file.ts';
import type { Writer } from '#main/commit/transaction.ts';
import { mapColumns } from '#main/features/uploads/mapping/map-columns.ts';
import { mappedRows } from '#main/features/uploads/mapping/mapped-rows.ts';
import { withMixedNumbers } from '#main/features/uploads/mapping/mixed-numbers.ts';
import { notesOf } from '#main/features/uploads/notes.ts';
import { filesOf, plainChoices, type Upload } from '#main/features/uploads/upload.ts';
import { parseDefinition, type Definition } from './definition/definition.ts';
import { explained } from './definition/yaml-terms.ts';
import { inYamlTerms } from './definition/yaml-terms.ts';
import { dateInPaths } from './files/date-in-paths.ts';
import type { ListedFile } from './files/list-files.ts';
import { noFiles, openFolder } from './files/open-folder.ts';
import { allEmpty, stageListed } from './files/stage-listed.ts';
import { refuseUnknownColumns, shapeColumns } from './shape-columns.ts';

const LISTED_FILES = 200;
const SAMPLED_FILES = 24;
/** A larger file takes a worker of its own, so fewer are sampled. */
const LARGE_BYTES = 2_000_000;
const SAMPLED_LARGE_FILES = 4;
const ROWS = 100;
const CELL_LENGTH = 1000;

type Sample = Pick<ComponentPreview, 'sampled' | 'columns' | 'rows' | 'notes'>;

/** What a component would read, judged by some of its files. */
export function previewComponent(yaml: string, writer: Writer): Promise<ComponentPreview> {
  return explained(yaml, async () => {
    const definition = parseDefinition(yaml);
    const { connection, files } = await openFolder(definition, writer);
    if (files.length === 0) throw noFiles(definition, connection);
    const listing = {
      fileCount: files.length,
      files: files.slice(0, LISTED_FILES).map(({ label, size }) => ({ path: label, size })),
      date: dateInPaths(files.map(({ uri }) => uri)),
    };
    try {
      return { ...listing, ...(await explained(yaml, () => sample(files, definition, writer))), failure: null };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { ...listing, sampled: 0, columns: [], rows: [], notes: [], failure: error.failure };
    }
  });
}

function spread<Item>(items: readonly Item[], count: number): Item[] {
  const places = new Set(
    Array.from({ length: count }, (_, step) => Math.round((step * (items.length - 1)) / (count - 1))),
  );
  return items.filter((_, index) => places.has(index));
}

async function sample(
  all: readonly ListedFile[],
  definition: Definition,
  { workspace, engine, signal }: Writer,
): Promise<Sample> {
  const some = spread(all, SAMPLED_FILES);
  const large = spread(
    some.filter(({ size }) => size > LARGE_BYTES),
    SAMPLED_LARGE_FILES,
  );
  const files = some.filter((file) => file.size <= LARGE_BYTES || large.includes(file));
  await using folder = await workspace.scratch.newFolder();
  const context = { engine, signal, folder: folder.path, report: (): void => undefined };
  const staged = await stageListed(files, definition, context, stageSample);
  if (staged.incoming.length === 0) throw allEmpty(staged);
  const at = new Date().toISOString();
  const incoming = staged.incoming.map((one) => shapeColumns(one, definition, at));
  if (files.length === all.length) refuseUnknownColumns(incoming, definition);

  const upload: Upload = {
    ...plainChoices,
    name: 'the files',
    state: null,
    mode: 'append',
    key: definition.key,
    incoming,
  };
  const target = await withMixedNumbers(upload, mapColumns(upload), context);
  const rows: (string | null)[][] = [];
  for (const [index, one] of incoming.entries()) {
    const mapped = mappedRows(one, target.feeds[index] ?? new Map(), target, upload);
    const cells = target.attributes.map(
      (attribute) => sql`left(${textOf(incomingValue(mapped, attribute), attribute.type)}, ${CELL_LENGTH})`,
    );
    // The first records of every file, so that drift and dates from paths can be seen.
    const record = 'source' in one.origin ? sql`record` : sqlName(BATCH_FIELDS.record);
    const query = sql`SELECT ${sqlList(cells)} FROM ${mapped.query()} WHERE ${record} <= ${Math.ceil(ROWS / files.length)}`;
    rows.push(...((await engine.rows(query, { signal })) as (string | null)[][]));
  }
  const columns = target.attributes.map(({ id, name, type }) => {
    const having = incoming.flatMap((one, index) => (target.feeds[index]?.has(id) ? filesOf(one) : []));
    return { name, type, files: having.map(({ index }) => index) };
  });
  return { sampled: files.length, columns, rows, notes: [...staged.notes, ...notesOf(incoming).map(inYamlTerms)] };
}
