import type { ComponentPreview } from '#shared/features/read-components.ts';

const FOLDERS = ['year', 'month', 'day'].map((part) => `/${part}=(\\d+)/`);

/** Each has a pattern with one group, and a format whose parts stand in the order of `parts`. */
const SPELLINGS = [
  ...['-', '_', '.', ''].map((mark) => ({ parts: 'Ymd', mark })),
  ...['-', '_', '.'].flatMap((mark) => ['dmY', 'mdY'].map((parts) => ({ parts, mark }))),
].map(({ parts, mark }) => ({
  parts,
  format: Array.from(parts, (part) => `%${part}`).join(mark),
  date: Array.from(parts, (part) => (part === 'Y' ? '(?:19|20)\\d\\d' : '\\d\\d')).join(mark === '.' ? '\\.' : mark),
}));

function isDay(year: number, month: number, day: number): boolean {
  return month >= 1 && month <= 12 && new Date(Date.UTC(year, month - 1, day)).getUTCDate() === day;
}

/** An expression for the date in the URIs, if most hold one and they can be read in only one way. */
export function dateInPaths(uris: readonly string[]): ComponentPreview['date'] {
  const areMost = (some: readonly string[]): boolean => some.length * 2 > uris.length;
  if (areMost(uris.filter((uri) => FOLDERS.every((pattern) => new RegExp(pattern).test(uri))))) {
    const parts = FOLDERS.map((pattern) => `CAST(REGEXP_EXTRACT(column, r'${pattern}') AS INT)`);
    return { from: 'folders', loadExpr: `DATE(${parts.join(',\n     ')})` };
  }
  for (const [from, before, after] of [
    // A space in a name is %20 in its URI.
    ['name', '(?:\\D|%20)', '(?:[^\\d/][^/]*)?$'],
    ['folders', '[/=]', '/'],
  ] as const) {
    const fitting = SPELLINGS.map((spelling) => ({
      ...spelling,
      pattern: `${before}(${spelling.date})${after}`,
    })).filter(({ parts, pattern }) => {
      const expression = new RegExp(pattern);
      const pieces = new RegExp(Array.from(parts, (part) => `(?<${part}>\\d{${part === 'Y' ? 4 : 2}})`).join('\\D?'));
      const dated = uris.filter((uri) => expression.test(uri));
      return (
        areMost(dated) &&
        dated.every((uri) => {
          const found = pieces.exec(expression.exec(uri)?.[1] ?? '')?.groups;
          return found !== undefined && isDay(Number(found['Y']), Number(found['m']), Number(found['d']));
        })
      );
    });
    const [only, rival] = fitting;
    if (only && !rival)
      return { from, loadExpr: `PARSE_DATE('${only.format}', REGEXP_EXTRACT(column, r'${only.pattern}'))` };
  }
  return null;
}
