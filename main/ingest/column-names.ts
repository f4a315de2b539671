import { listed, quoted } from './problems/wording.ts';

/** Names that are trimmed, not blank and unique ignoring case. A header that is fine as it is always keeps its name. */
export function uniqueNames(headers: readonly string[]): string[] {
  const wanted = headers.map(tidy);
  const reserved = new Set(wanted.map((name) => name.toLowerCase()));
  const used = new Set<string>();
  const lastSuffix = new Map<string, number>();
  return wanted.map((header, index) => {
    const base = header || `column_${index + 1}`;
    let name = base;
    const isTaken = (): boolean =>
      used.has(name.toLowerCase()) || (name !== header && reserved.has(name.toLowerCase()));
    while (isTaken()) {
      const suffix = (lastSuffix.get(base) ?? 1) + 1;
      lastSuffix.set(base, suffix);
      name = `${base}_${suffix}`;
    }
    used.add(name.toLowerCase());
    return name;
  });
}

export function renamingNotes(columns: readonly Readonly<{ name: string; sourceName: string }>[]): string[] {
  const renamed = columns.filter(({ name, sourceName }) => name !== tidy(sourceName)).map(({ name }) => quoted(name));
  return renamed.length === 0 ? [] : [`Named the columns whose header is blank or repeated: ${listed(renamed)}.`];
}

/** A name has to be typed in scripts, so line breaks and invisible characters leave it, and accents are composed. */
function tidy(header: string): string {
  return header
    .replace(/[\u200B\uFEFF]/g, '')
    .replace(/\p{Cc}+/gu, ' ')
    .replace(/\p{Cs}/gu, '\uFFFD')
    .replaceAll('\u00A0', ' ')
    .trim()
    .normalize();
}
