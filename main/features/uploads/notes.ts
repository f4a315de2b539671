import { typeName } from '#shared/data-type.ts';
import { groupBy } from '#shared/group-by.ts';
import { countOf } from '#shared/names.ts';
import { quoted } from '#main/ingest/problems/wording.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';
import type { Target } from './mapping/map-columns.ts';
import { filesOf, someFiles, type Incoming, type Upload } from './upload.ts';

const MAX_NOTES = 100;

/** What a file's notes say of a column's own type is untrue if it fills an attribute of another. */
export function uploadNotes({ incoming, state }: Upload, { attributes, feeds, notes }: Target): string[] {
  const mapped = incoming.map((one, index) => {
    const untrue = attributes.flatMap(({ id, type }) => {
      const feed = feeds[index]?.get(id);
      if (!feed || !('column' in feed)) return [];
      const { name, rawField } = feed.column;
      const ofTypes = ['is read as', 'has two-digit years', ...(rawField === undefined ? ['has null for'] : [])];
      return (type.kind === 'string' ? ofTypes : ['stays text']).map((claim) => `${quoted(name)} ${claim}`);
    });
    return { ...one, notes: one.notes.filter((note) => !untrue.some((start) => note.startsWith(start))) };
  });
  return [...notesOf(mapped), ...notes, ...typeChanges(state?.dataset.attributes ?? [], attributes)];
}

export function typeChanges(before: readonly Attribute[], after: readonly Attribute[]): string[] {
  const oldTypes = new Map(before.flatMap(({ id, type, untyped }) => (untyped ? [] : [[id, type] as const])));
  return after.flatMap(({ id, name, type }) => {
    const old = oldTypes.get(id) ?? type;
    return old.kind === type.kind ? [] : [`"${name}" was ${typeName(old)} and is now ${typeName(type)}.`];
  });
}

/** A note that many files share is given once. */
export function notesOf(incoming: readonly Incoming[]): string[] {
  if (incoming.flatMap(filesOf).length <= 1 && !incoming[0]?.inFolder)
    return incoming.flatMap((one) => [...filesOf(one).flatMap(({ notes }) => notes), ...one.notes]);
  const all = incoming.flatMap((one) =>
    filesOf(one).flatMap(({ label, notes }) => [...notes, ...one.notes].map((note) => ({ label, note }))),
  );
  // Each file has its own example of a value that keeps a column text.
  const alike = groupBy(all, ({ note }) => note.replace(/(?<= stays text): ".*" is not /s, ''));
  const notes = Array.from(alike.values(), (same) => `${someFiles(same.map(({ label }) => label))}: ${same[0]?.note}`);
  const more = notes.splice(MAX_NOTES).length;
  return more === 0 ? notes : [...notes, `And ${countOf(more, 'more note')}.`];
}
