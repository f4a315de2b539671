const MAX_EXCERPT_LENGTH = 60;
const MAX_LISTED = 5;

export function number(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** Text from a file, short and free of control characters, for use in a message. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > MAX_EXCERPT_LENGTH ? `${text.slice(0, MAX_EXCERPT_LENGTH)}…` : text);
}

/** The first few items, and how many more there are. */
export function listed(items: readonly string[], total = items.length): string {
  const shown = items.slice(0, MAX_LISTED);
  return shown.join(', ') + (total > shown.length ? ` and ${number(total - shown.length)} more` : '');
}

/** Counts the records that share a fault, and remembers where the first few are. */
export class Tally {
  count = 0;
  readonly #lines: string[] = [];

  add(line: number): void {
    if (this.count++ < MAX_LISTED) this.#lines.push(String(line));
  }

  /** The note for these records, if there are any. */
  notes(unit: string, what: string): string[] {
    if (this.count === 0) return [];
    return [`${what}: ${unit}${this.count === 1 ? '' : 's'} ${listed(this.#lines, this.count)}.`];
  }
}
