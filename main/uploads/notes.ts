import { countOf } from '#shared/names.ts';
import { filesOf, someFiles, type Incoming } from './upload.ts';

const MAX_NOTES = 100;

/** A note that many files share is given once. */
export function notesOf(incoming: readonly Incoming[]): string[] {
  if (incoming.flatMap(filesOf).length <= 1 && !incoming[0]?.inFolder)
    return incoming.flatMap((one) => [...filesOf(one).flatMap(({ notes }) => notes), ...one.notes]);
  const labels = new Map<string, string[]>();
  for (const one of incoming) {
    for (const { label, notes } of filesOf(one)) {
      for (const note of [...notes, ...one.notes]) {
        if (!labels.get(note)?.push(label)) labels.set(note, [label]);
      }
    }
  }
  const notes = Array.from(labels, ([note, all]) => `${someFiles(all)}: ${note}`);
  const more = notes.splice(MAX_NOTES).length;
  return more === 0 ? notes : [...notes, `And ${countOf(more, 'more note')}.`];
}
