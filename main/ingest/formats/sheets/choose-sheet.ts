import { EmptyFile, FileProblem } from '#main/ingest/problems/file-problem.ts';
import { listed, quoted } from '#main/ingest/problems/wording.ts';

const FRONT_MATTER = /^(?:read ?me|notes|about|cover|contents|instructions)$/i;

export type NamedSheet = Readonly<{ name: string; hidden?: boolean }>;

/** What a file calls its parts. */
export type SheetNoun = 'sheet' | 'table' | 'file';

/** By its name, whatever the case, or by its number. */
function sheetNamed<Sheet extends NamedSheet>(sheets: readonly Sheet[], chosen: string, noun: SheetNoun): Sheet {
  const key = (name: string): string => name.trim().normalize().toLowerCase();
  const sheet =
    sheets.find(({ name }) => name === chosen) ??
    sheets.find(({ name }) => key(name) === key(chosen)) ??
    sheets[Number(chosen) - 1];
  if (sheet) return sheet;
  const names = sheets.map(({ name }) => quoted(name));
  throw new FileProblem(`it has no ${noun} named ${quoted(chosen)}`, `Its ${noun}s are ${names.join(', ')}.`);
}

/** Reads the chosen sheet, or else the first visible one that holds anything. `read` gives nothing for an empty one. */
export async function readOneSheet<
  Sheet extends NamedSheet,
  Result extends Readonly<{ settings: object; notes: readonly string[] }>,
>(
  sheets: readonly Sheet[],
  chosen: string | undefined,
  noun: SheetNoun,
  read: (sheet: Sheet) => Promise<Result | undefined> | Result | undefined,
): Promise<Result> {
  const names = sheets.map(({ name }) => name);
  const rank = ({ name, hidden }: Sheet): number => (hidden ? 2 : Number(FRONT_MATTER.test(name)));
  for (const sheet of chosen === undefined
    ? sheets.toSorted((a, b) => rank(a) - rank(b))
    : [sheetNamed(sheets, chosen, noun)]) {
    const result = await read(sheet);
    if (result === undefined) continue;
    const others = chosen === undefined ? names.filter((name) => name !== sheet.name).map(quoted) : [];
    const notes = others.length > 0 ? [`Read the ${noun} ${quoted(sheet.name)}, and not ${listed(others)}.`] : [];
    return {
      ...result,
      settings: { ...result.settings, sheet: sheet.name, sheets: names },
      notes: [...notes, ...result.notes],
    };
  }
  if (sheets.length === 0)
    throw new FileProblem(`it holds no ${noun === 'file' ? 'file of a kind that can be read' : noun}`);
  throw new EmptyFile(chosen === undefined ? `all its ${noun}s are empty` : `its ${noun} ${quoted(chosen)} is empty`);
}
