import type { UploadResult } from '#shared/features/dataflows.ts';
import { isPrivacyKey, parseClearance } from '#shared/features/privacy.ts';
import { countOf, listNames } from '#shared/names.ts';
import type { Commit, TableWrite } from '#main/commit/commit.ts';
import type { Transaction } from '#main/commit/transaction.ts';
import type { TracedFile } from '#main/privacy/carry-tags.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import { uploadNotes } from '../notes.ts';
import { absentEdits, similarKeys } from '../plan/effects.ts';
import { issueList, issuesError } from '../plan/issues.ts';
import type { Prepared } from '../plan/prepare.ts';
import { filesOf } from '../upload.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import {
  attributeId,
  requireAttribute,
  requireDataset,
  type Attribute,
  type Dataset,
} from '#main/store/catalog/datasets.ts';
import { propertyValue, setProperty } from '#main/store/catalog/properties.ts';
import { fileLineage, membersUsed, traceUpload, type IdOf } from './upload-lineage.ts';
import { writeSegments, type PendingWrite } from './write-segments.ts';

export type ReadyUpload = PendingWrite & Readonly<{ prepared: Prepared; notes: readonly string[] }>;

/** Saves the uploader, pipeline or read component that makes a write, once the dataset and its attributes have their IDs. */
export type SaveDataflow = (
  catalog: Catalog,
  dataset: number,
  idOf: IdOf,
  prepared: Prepared,
) => Pick<TableWrite, 'dataflow' | 'lineage'>;

const MAX_NAMED_EDITS = 5;
const NO_KEY =
  ' Without a key, a record that has changed counts as a new one. To keep its edits, undo this write, give the dataset a key and read the file again.';

export async function readyUpload(prepared: Prepared, transaction: Transaction): Promise<ReadyUpload> {
  const { upload, target, issues } = prepared;
  if (issues.count > 0 && !upload.skipInvalid) throw issuesError(upload.name, issues);
  const pending = await writeSegments(prepared, transaction);
  const notes = uploadNotes(upload, target);
  if (issues.count > 0)
    notes.push(`Records were left out for ${countOf(issues.count, 'issue')}:\n${issueList(issues)}`);

  notes.push(...(await handEditNotes(prepared, transaction)));
  const similar = pending.counts.inserted > 0 ? await similarKeys(prepared, transaction) : null;
  const [example] = similar?.first ?? [];
  if (similar && example) {
    notes.push(
      `${countOf(similar.count, 'new key')} may be misspelt: ${JSON.stringify(example.incoming)} differs from ${JSON.stringify(example.existing)} only by case, spaces or leading zeros.`,
    );
  }
  return { ...pending, prepared, notes };
}

async function handEditNotes(prepared: Prepared, transaction: Transaction): Promise<string[]> {
  const { upload, review } = prepared;
  const cells = (count: number): string => `${countOf(count, 'cell')} edited by hand`;
  const examples = review.first
    .filter(({ stands }) => !stands)
    .slice(0, MAX_NAMED_EDITS)
    .map(({ key, attribute }) => `"${attribute}" of ${key}`);
  const lost = upload.mode === 'replace' || upload.absent === 'delete' ? await absentEdits(prepared, transaction) : 0;
  return [
    review.count > review.overwritten ? `Kept ${cells(review.count - review.overwritten)}.` : [],
    review.overwritten > 0
      ? `Overwrote ${cells(review.overwritten)}: ${examples.join(', ')}${review.overwritten > examples.length ? ' and more' : ''}.`
      : [],
    lost > 0 ? `The rows that were deleted held ${cells(lost)}.${prepared.target.key.length > 0 ? '' : NO_KEY}` : [],
  ].flat();
}

const verbs = {
  import: 'Imported',
  append: 'Appended',
  upsert: 'Upserted',
  replace: 'Replaced the rows from',
} as const;

export function commitUpload(commit: Commit, ready: ReadyUpload, saveDataflow: SaveDataflow): UploadResult {
  const { catalog } = commit;
  const { prepared, counts } = ready;
  const { upload, target, review, overwritten } = prepared;
  const { state, name, incoming } = upload;
  const dataset = state?.dataset.id ?? commit.createDataset(name);
  const ids = new Map(
    target.attributes.map(({ id, name: attribute }) => [id, id > 0 ? id : attributeId(catalog, dataset, attribute)]),
  );
  const idOf = ({ id }: Pick<Attribute, 'id'>): number => ids.get(id) ?? id;

  const kind = state ? upload.mode : 'import';
  const [only] = incoming;
  const fileCount = incoming.flatMap(filesOf).length;
  const what =
    upload.refresh?.summary ?? `${verbs[kind]} ${only && fileCount <= 1 ? only.label : countOf(fileCount, 'file')}`;
  const files = traceUpload(catalog, dataset, prepared, idOf);
  // A pipeline's rows come from its script, and it gives that lineage.
  const { dataflow, lineage } = saveDataflow(catalog, dataset, idOf, prepared);
  const write = commit.write(dataset, {
    kind,
    summary: `${what}${overwritten.length > 0 ? `, overwriting ${countOf(review.overwritten, 'hand edit')} of ${listNames(overwritten.map((one) => one.name))}` : ''}`,
    at: upload.refresh?.at,
    counts,
    after: {
      attributes: target.attributes.map((attribute) => ({ ...attribute, id: idOf(attribute) })),
      key: target.key.map(idOf),
      nextOrdinal: ready.nextOrdinal,
    },
    segments: ready.segments.map(({ layout, ...segment }) => {
      const attributes = Object.entries(layout.attributes).map(
        ([id, value]) => [idOf({ id: Number(id) }), value] as const,
      );
      return { ...segment, layout: { ...layout, attributes: Object.fromEntries(attributes) } };
    }),
    replaces: ready.replaces,
    corrections: upload.fixes.flatMap(({ file, record, attribute }) => {
      const source = incoming.find(({ index }) => index === file)?.origin;
      return source && 'source' in source
        ? [{ uri: source.source.uri, record, attribute: idOf(requireAttribute({ name, ...target }, attribute)) }]
        : [];
    }),
    dataflow,
    lineage: { ...(lineage ?? fileLineage(prepared, files, idOf)), members: membersUsed(prepared, idOf) },
    files: lineage ? undefined : files,
  });

  const current = requireDataset(catalog, dataset);
  addFileProperties(catalog, current, prepared, files);
  return {
    ...write,
    dataset: current.name,
    rowCount: counts.inserted + counts.updated,
    attributeCount: target.attributes.length,
    notes: [...ready.notes, ...undecidedNotes(catalog, current, state?.dataset)],
  };
}

function undecidedNotes(catalog: Catalog, { attributes }: Dataset, before: Dataset | undefined): string[] {
  const existing = new Set((before?.attributes ?? attributes).map(({ id }) => id));
  const added = attributes.filter(({ id }) => !existing.has(id) && levelsOf(catalog).of(id).because === 'undecided');
  return added.length === 0
    ? []
    : [`New and Unclassified until given a privacy level: ${listNames(added.map(({ name }) => name))}.`];
}

/** Adds the properties that the files hold, unless they are set already. The commit has carried their privacy levels. */
function addFileProperties(
  catalog: Catalog,
  dataset: Dataset,
  { upload }: Prepared,
  files: readonly TracedFile[],
): void {
  const names = new Map(dataset.attributes.map(({ id, name }) => [id, name]));
  upload.incoming.forEach(({ properties, columns }, index) => {
    for (const { attribute: column, key, value } of properties) {
      if (isPrivacyKey(key) && parseClearance(value)) continue;
      const owners =
        column === null ? [null] : (files[index]?.holders(column) ?? []).map((id) => names.get(id) ?? column);
      // Amounts in several currencies meet as text, which has no one unit.
      const isAmount = key === 'unit' && columns.some(({ name, spelling }) => name === column && spelling?.unit);
      for (const attribute of owners) {
        if (isAmount && dataset.attributes.some(({ name, type }) => name === attribute && type.kind === 'string'))
          continue;
        const address = { dataset: dataset.name, attribute, key };
        if (propertyValue(catalog, address) === null) setProperty(catalog, { ...address, value });
      }
    }
  });
}
