import type { CellOrigin, WriteEntry, WriteKind } from '#shared/features/history.ts';
import { isMadeOnlyFrom } from '#main/features/lineage/column.ts';
import { readableFrom } from '#main/store/catalog/datasets.ts';
import type { TableState } from '#main/store/tables/table-state.ts';
import { lineageAt } from '#main/store/tables/lineage.ts';
import { writeEntry } from './write-log.ts';

/** A row as one write left it. `values` and `texts`, its sources' spellings, are in the order of the attributes. */
export type StoredVersion = Readonly<{
  write: number;
  deleted: boolean;
  /** The write of its source record, or 0 for a row that was typed in. */
  upload: number;
  file: number | null;
  record: number;
  edited: readonly number[] | null;
  values: readonly (string | null)[];
  texts: readonly (string | null)[];
  /** The source record, as JSON whose numbers are quoted. */
  raw: string | null;
}>;

type Traced = StoredVersion & Readonly<{ origins: readonly CellOrigin[] }>;

const GOING_BACK: readonly WriteKind[] = ['undo', 'redo', 'restore'];

/** The origin of each cell of the last version. The versions are oldest first. */
export function cellOrigins(state: TableState, versions: readonly StoredVersion[]): readonly CellOrigin[] {
  const { catalog, dataset } = state;
  const traced: Traced[] = [];
  for (const version of versions.filter(({ deleted }) => !deleted)) {
    const write = writeEntry(catalog, version.write);
    const ownOrigin = originsWithin(state, version, write, traced.length === 0);
    const origins = dataset.attributes.map(({ id }, index) => {
      const isAlike = (other: StoredVersion | undefined): boolean =>
        other?.values[index] === version.values[index] &&
        other?.texts[index] === version.texts[index] &&
        isEdited(other, id) === isEdited(version, id);
      if (GOING_BACK.includes(write.kind)) {
        const restored = traced.findLast((other) => other.upload === version.upload && isAlike(other));
        return restored?.origins[index] ?? ownOrigin(id, index);
      }
      const inherited = isAlike(traced.at(-1)) ? traced.at(-1)?.origins[index] : undefined;
      if (inherited && (version.upload !== version.write || !['none', 'erased'].includes(inherited.kind)))
        return inherited;
      const own = ownOrigin(id, index);
      return inherited && own.source === null ? inherited : own;
    });
    traced.push({ ...version, origins });
  }
  return traced.at(-1)?.origins ?? [];
}

function isEdited(version: StoredVersion | undefined, attribute: number): boolean {
  return version?.edited?.includes(attribute) ?? false;
}

/** What one version says by itself. Before the `first` that is kept, there may have been others. */
function originsWithin(
  { catalog, dataset }: TableState,
  version: StoredVersion,
  write: WriteEntry,
  isFirst: boolean,
): (attribute: number, index: number) => CellOrigin {
  const file = catalog.first<{ uri: string; dataset: number }>(
    'SELECT uri, dataset_id AS dataset FROM source_files JOIN writes USING (write_index) WHERE id = ?',
    version.file,
  );
  const source = file ? { uri: file.uri, record: version.record } : null;
  const upload = version.upload === 0 ? write : writeEntry(catalog, version.upload);
  const { taken = {}, computed = {} } = lineageAt(catalog, version.upload)?.members ?? {};
  const members = JSON.parse(version.raw ?? 'null') as Record<string, unknown> | null;
  const nowhere = { write, source: null, raw: null };

  return (attribute, index) => {
    const text = version.texts[index] ?? null;
    if (isEdited(version, attribute)) {
      const isKnown =
        write.kind === 'edit' &&
        (!isFirst || write.writeIndex >= readableFrom(catalog, dataset.id) || version.edited?.length === 1);
      return isKnown ? { ...nowhere, kind: 'edit', raw: text } : { ...nowhere, kind: 'erased' };
    }
    // After a join, a row's file says nothing of the columns from the other side.
    const isScripted = dataset.derived || upload.dataflow?.kind === 'pipeline';
    const from =
      isScripted && file && !isMadeOnlyFrom(catalog, attribute, upload.writeIndex, file.dataset) ? null : source;
    const member = taken[attribute]?.find((name) => members === null || Object.hasOwn(members, name));
    const spelt = member === undefined || members === null ? text : rawText(members[member], text);
    const query = 'SELECT 1 FROM corrections WHERE write_index = ? AND uri = ? AND record = ? AND attribute_id = ?';
    if (file && catalog.first(query, version.upload, file.uri, version.record, attribute))
      return {
        kind: 'correction',
        write: upload,
        source,
        raw: member === undefined || members === null ? null : spelt,
      };
    // The record outlives the values of an attribute that was removed and added again.
    const isTaken = member !== undefined && (text !== null || !spelt?.trim());
    // A pipeline's record is a row of its source query, which may be far from what the file said.
    if (isTaken && !isScripted) return { kind: 'file', write: upload, source, raw: spelt };
    if (isTaken || dataset.derived || attribute in computed)
      return { kind: 'computed', write: upload, source: from, raw: null };
    return { ...nowhere, kind: text === null ? 'none' : 'erased' };
  };
}

/** An array or a record is given as the attribute prints it. */
function rawText(member: unknown, printed: string | null): string | null {
  return typeof member === 'string' || typeof member === 'boolean' ? String(member) : member === null ? null : printed;
}
