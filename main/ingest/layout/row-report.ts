import type { RowRole, SourceRow } from '#shared/features/import.ts';
import { filledCells, type Row } from '#main/ingest/grid/row.ts';
import { listed, quoted, Tally } from '#main/ingest/problems/wording.ts';

const [FIRST_SHOWN, LAST_SHOWN, LEFT_OUT_SHOWN] = [60, 25, 100];
const [COLUMNS_SHOWN, LENGTH_SHOWN] = [40, 200];
const MAX_QUOTED = 5;

const NOTES: Partial<Record<RowRole, string>> = {
  descriptions: "Took the attributes' descriptions from beneath the header",
  units: "Took the attributes' units from beneath the header",
  decoration: 'Skipped what stands between the header and the records',
  blank: 'Skipped rows that hold no value',
  'repeated header': 'Skipped repeats of the header',
  total: 'Skipped totals of the rows above',
  skipped: 'Skipped as asked',
  'past the end': 'Skipped what follows the last row',
};

/** Accounts for the rows that are not imported: in notes, and in a preview row by row. */
export class RowReport {
  readonly #unit: string;
  readonly #isPreview: boolean;
  readonly #tallies = new Map<RowRole, Tally>();
  readonly #quoted = new Map<RowRole, string[]>();
  readonly #shown: [Row, RowRole][] = [];

  constructor(unit: string, isPreview: boolean) {
    this.#unit = unit;
    this.#isPreview = isPreview;
  }

  /** For rows that need no note. */
  show(row: Row, role: RowRole): void {
    if (this.#isPreview) this.#shown.push([row, role]);
  }

  add(row: Row, role: RowRole): void {
    const tally = this.#tallies.get(role) ?? new Tally();
    this.#tallies.set(role, tally);
    tally.add(row.line);
    if (tally.count <= FIRST_SHOWN + LEFT_OUT_SHOWN) this.show(row, role);
    if (tally.count > MAX_QUOTED) return;
    const text = `${this.#unit} ${row.line} (${quoted(filledCells(row).join(' '))})`;
    this.#quoted.set(role, [...(this.#quoted.get(role) ?? []), text]);
  }

  notes(): string[] {
    return [...this.#tallies].flatMap(([role, tally]) => {
      const where = role === 'title' ? 'above the header' : role === 'remark' ? 'within or below the table' : undefined;
      if (where) return `Skipped the text ${where}: ${listed(this.#quoted.get(role) ?? [], tally.count)}.`;
      const note = NOTES[role];
      return note ? tally.notes(this.#unit, note) : [];
    });
  }

  sourceRows(): SourceRow[] | undefined {
    if (!this.#isPreview) return undefined;
    const all = this.#shown.toSorted(([a], [b]) => a.line - b.line);
    const isLeftOut = (index: number): boolean => (all[index]?.[1] ?? 'record') !== 'record';
    let spare = LEFT_OUT_SHOWN;
    return all
      .filter(
        (_, index) => index < FIRST_SHOWN || index >= all.length - LAST_SHOWN || (isLeftOut(index) && spare-- > 0),
      )
      .map(([{ line, cells }, role]) => ({
        line,
        role,
        cells: cells.slice(0, COLUMNS_SHOWN).map((cell) => cell?.slice(0, LENGTH_SHOWN) ?? null),
      }));
  }
}
