const [SPACE, QUOTE] = [32, 34];

/**
 * Looks through a file for two quotes with only spaces between them. Given "a" "b", even the engine's strict mode
 * drops the quotes and says nothing, so such a file is not left to it.
 */
export class PartedQuotes {
  found = false;
  /** How much of a match the bytes so far end with. */
  #pending: 'nothing' | 'quote' | 'spaces' = 'nothing';

  search(bytes: Buffer): void {
    if (this.found) return;
    if (this.#pending !== 'nothing') this.#follow(bytes, 0, this.#pending === 'spaces');
    for (let at = bytes.indexOf('" '); at >= 0; at = bytes.indexOf('" ', at + 1)) this.#follow(bytes, at + 2, true);
    if (bytes.at(-1) === QUOTE) this.#pending = 'quote';
  }

  #follow(bytes: Buffer, from: number, afterSpace: boolean): void {
    let at = from;
    while (bytes[at] === SPACE) at++;
    this.found ||= bytes[at] === QUOTE && (afterSpace || at > from);
    this.#pending = at === bytes.length ? 'spaces' : 'nothing';
  }
}
