import type { UploadResult } from '#shared/features/dataflows.ts';
import { countOf } from '#shared/names.ts';
import { followRenames } from '#main/privacy/follow-renames.ts';
import { mapNewAttributes } from '#main/store/catalog/mappings.ts';
import type { Workbench } from '#main/store/tables/change-table.ts';
import { addSegment, type NumberSource } from '#main/store/tables/segments.ts';
import { recordSourceFile, recordWrite, type Lineage } from '#main/store/tables/writes.ts';
import { uploadNotes } from '../notes.ts';
import { editedCells, similarKeys } from '../plan/effects.ts';
import { issueList, issuesError } from '../plan/issues.ts';
import type { Prepared } from '../plan/prepare.ts';
import { filesOf, type Incoming } from '../upload.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import {
  attributeId,
  createDataset,
  findDataset,
  requireDataset,
  type Attribute,
} from '#main/store/catalog/datasets.ts';
import type { AdoptSegment } from '#main/store/workspace/workspace.ts';
import { addCarriedProperties } from './carried-properties.ts';
import { columnLevels } from './column-levels.ts';
import { intakeOf } from './intake.ts';
import { membersUsed } from './members-used.ts';
import { writeSegments, type PendingWrite } from './write-segments.ts';

export type ReadyUpload = PendingWrite & Readonly<{ prepared: Prepared; notes: readonly string[] }>;

/** What the uploader or pipeline adds to the write, once the dataset and its attributes have their IDs. */
export type Dataflowing = (
  dataset: number,
  idOf: (attribute: Pick<Attribute, 'id'>) => number,
) => Readonly<{ dataflow: number; lineage?: Lineage }>;

/** Another process created the dataset while this upload was being prepared for a new one. */
export class DatasetAppeared extends Error {}

export async function readyUpload(prepared: Prepared, bench: Workbench): Promise<ReadyUpload> {
  const { upload, target, issues } = prepared;
  if (issues.count > 0 && !upload.skipInvalid) throw issuesError(upload.name, issues);
  const pending = await writeSegments(prepared, bench);
  const notes = uploadNotes(upload.incoming, target);
  if (issues.count > 0)
    notes.push(`Records were left out for ${countOf(issues.count, 'issue')}:\n${issueList(issues)}`);

  const edits = await editedCells(prepared, bench);
  if (edits.count > 0)
    notes.push(`${upload.handEdits === 'keep' ? 'Kept' : 'Overwrote'} ${countOf(edits.count, 'cell')} edited by hand.`);
  const similar = pending.counts.inserted > 0 ? await similarKeys(prepared, bench) : null;
  const [example] = similar?.first ?? [];
  if (similar && example) {
    notes.push(
      `${countOf(similar.count, 'new key')} may be misspelt: ${JSON.stringify(example.incoming)} differs from ${JSON.stringify(example.existing)} only by case, spaces or leading zeros.`,
    );
  }
  return { ...pending, prepared, notes };
}

const verbs = {
  import: 'Imported',
  append: 'Appended',
  upsert: 'Upserted',
  replace: 'Replaced the rows from',
} as const;

export function commitUpload(
  catalog: Catalog,
  adopt: AdoptSegment,
  ready: ReadyUpload,
  { author }: Workbench,
  dataflowing: Dataflowing,
): UploadResult {
  const {
    prepared: { upload, target },
    counts,
    segments,
  } = ready;
  const { state, name, incoming } = upload;
  if (state === null && findDataset(catalog, name) !== undefined) throw new DatasetAppeared();
  const dataset = state ? requireDataset(catalog, state.dataset.id).id : createDataset(catalog, name, false);
  const ids = new Map(
    target.attributes.map(({ id, name: attribute }) => [id, id > 0 ? id : attributeId(catalog, dataset, attribute)]),
  );
  const idOf = ({ id }: Pick<Attribute, 'id'>): number => ids.get(id) ?? id;

  const kind = state ? upload.mode : 'import';
  const [only] = incoming;
  const fileCount = incoming.flatMap(filesOf).length;
  // First, as the uploader then forgets where the columns went before.
  const files = columnLevels(catalog, ready.prepared, idOf);
  const flow = dataflowing(dataset, idOf);
  const write = recordWrite(catalog, {
    dataset,
    kind,
    summary:
      upload.refresh?.summary ?? `${verbs[kind]} ${only && fileCount <= 1 ? only.label : countOf(fileCount, 'file')}`,
    at: upload.refresh?.at,
    author,
    counts,
    replacesAll: kind === 'replace',
    after: {
      attributes: target.attributes.map((attribute) => ({ ...attribute, id: idOf(attribute) })),
      key: target.key.map(idOf),
      rowCount: (state?.dataset.rowCount ?? 0) + counts.inserted - counts.deleted,
      nextOrdinal: ready.nextOrdinal,
    },
    intake: flow.lineage ? undefined : intakeOf(upload, files),
    members: membersUsed(ready.prepared, idOf),
    ...flow,
  });

  const sourceFileOf = (origin: Incoming['origin'] | undefined): NumberSource => {
    if (origin === undefined) return { value: null };
    if ('source' in origin)
      return { value: recordSourceFile(catalog, write.writeIndex, origin.source, origin.settings) };
    // Files recorded one after another get consecutive IDs.
    const [first] = (origin.members ?? []).map(({ source, settings }) =>
      recordSourceFile(catalog, write.writeIndex, source, settings),
    );
    return first === undefined ? origin.sourceFile : { ...origin.sourceFile, plus: first };
  };
  for (const { path, values, layout, facts, incoming: from, ...segment } of segments) {
    const sourceFile = sourceFileOf(from?.origin);
    if (segment.rowCount === 0) continue;
    const attributes = Object.fromEntries(
      Array.from(values, ([id, value]) => [idOf({ id }), { kind: 'stored', ...value } as const]),
    );
    addSegment(catalog, dataset, write.writeIndex, {
      ...segment,
      file: adopt(path),
      layout: { attributes, ...layout },
      facts: { ...facts, sourceFile },
    });
  }

  const current = requireDataset(catalog, dataset).name;
  if (flow.lineage) followRenames(catalog, dataset);
  else addCarriedProperties(catalog, current, ready.prepared, files, idOf);
  mapNewAttributes(catalog, dataset);
  return {
    ...write,
    dataset: current,
    rowCount: counts.inserted + counts.updated,
    attributeCount: target.attributes.length,
    notes: ready.notes,
  };
}
