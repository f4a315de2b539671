import { UserError } from '#shared/errors.ts';
import { countOf, listNames } from '#shared/names.ts';
import type { Target } from '#main/features/uploads/mapping/map-columns.ts';
import { typeChanges } from '#main/features/uploads/notes.ts';
import { filesOf, someFiles, type Upload } from '#main/features/uploads/upload.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';
import { tellsType } from '#main/ingest/staged-file.ts';

const MAX_NOTES = 20;

/** The files in which columns are missing, and the new attributes on whose type the files differ. */
export function driftNotes({ incoming, state }: Upload, target: Target, expected: readonly Attribute[]): string[] {
  const byFiles = new Map<string, string[]>();
  for (const { id, name } of expected) {
    const lacking = incoming.flatMap((one, index) => (target.feeds[index]?.has(id) ? [] : filesOf(one)));
    if (lacking.length === 0) continue;
    const files = someFiles(lacking.map(({ label }) => label));
    byFiles.set(files, [...(byFiles.get(files) ?? []), name]);
  }
  const missing = Array.from(byFiles, ([files, names]) => `${files}: No column for ${listNames(names)}.`);
  const mixed = target.attributes.flatMap(({ id, name, type }) => {
    if (state?.dataset.attributes.some((attribute) => attribute.id === id && !attribute.untyped)) return [];
    const kinds = new Set(givenKinds(target, id));
    return type.kind === 'string' && kinds.size > 1
      ? [`"${name}" is text, because the files have it as ${[...kinds].join(' and ')}.`]
      : [];
  });
  const notes = [...mixed, ...missing];
  const more = notes.splice(MAX_NOTES).length;
  return more === 0 ? notes : [...notes, `And ${countOf(more, 'more difference')} between the files.`];
}

function givenKinds({ feeds }: Target, id: number): string[] {
  return feeds.flatMap((fed) => {
    const feed = fed.get(id);
    return feed === undefined || ('column' in feed && !tellsType(feed.column))
      ? []
      : [('column' in feed ? feed.column : feed.formula).type.kind];
  });
}

/** For `on_schema_change: fail`. `old` are the attributes that earlier files filled, if any of those count. */
export function refuseDrift(
  upload: Upload,
  target: Target,
  expected: readonly Attribute[],
  old: readonly Attribute[],
): void {
  const added = old.length === 0 ? [] : expected.filter(({ id }) => !old.some((attribute) => attribute.id === id));
  const differences = [
    ...(added.length > 0 ? [`New columns: ${listNames(added.map(({ name }) => name))}.`] : []),
    ...typeChanges(old, target.attributes),
    ...driftNotes(old.length === 0 ? { ...upload, state: null } : upload, target, expected),
  ];
  if (differences.length === 0) return;
  throw new UserError(
    'refused',
    `Nothing was written to "${upload.name}", because the columns have changed:\n${differences.join('\n')}`,
    {
      hint: 'Add aliases, or set on_schema_change to append_new_columns.',
    },
  );
}
