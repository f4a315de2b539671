import { DEFAULT_K, type SharedColumn, type SharingChoices } from '#shared/features/sharing.ts';
import { scriptName, scriptString } from '#shared/language/tokens.ts';
import { freeName } from '#shared/names.ts';

/** The columns are those that are not dropped. Attributes go by the names that the script reads them by. */
export type Copy = Pick<SharingChoices, 'k' | 'person' | 'suppress' | 'purpose'> &
  Readonly<{ columns: readonly SharedColumn[] }>;

function valueOf({ attribute, treatment, width }: SharedColumn, purpose: string | undefined): string {
  const name = scriptName(attribute);
  switch (treatment) {
    case 'keep':
    case 'drop':
      return name;
    case 'pseudonym':
      return `pseudonym(${name}${purpose ? `, ${scriptString(purpose)}` : ''})`;
    case 'mask':
      // The last four characters of a short value would be most of it.
      return `mask(${name}, CASE WHEN length(${name}) >= 8 THEN 4 ELSE 0 END)`;
    case 'year':
      return `year(${name})`;
    case 'month':
      return `format_date(${name}, 'yyyy-MM')`;
    case 'district':
      return `postcode_district(${name})`;
    case 'band':
      return `bin(${name}, ${width})`;
  }
}

/** Every column is named, so one that a later file brings stays out. `first` is one more item. */
export function selection({ columns, purpose }: Copy, first?: string): string {
  const items = columns.map((column) =>
    column.treatment === 'keep'
      ? scriptName(column.attribute)
      : `${valueOf(column, purpose)} AS ${scriptName(column.attribute)}`,
  );
  return `SELECT\n  ${[...(first ? [first] : []), ...items].join(',\n  ')};`;
}

export function indirectNames({ columns }: Copy): string[] {
  return columns.flatMap(({ attribute, indirect }) => (indirect ? attribute : []));
}

type Groups = Readonly<{ select: string; measure: string; size: string; by: string; helpers: readonly string[] }>;

function spareName({ columns, person }: Copy, wanted: string): string {
  return freeName(wanted, (name) => name === person || columns.some(({ attribute }) => attribute === name));
}

/** Groups are made of the values as they are released, so that whoever has the file can count them too. */
function groupsOf(copy: Copy): Groups {
  const [size, person] = [scriptName(spareName(copy, 'group_size')), scriptName(spareName(copy, 'person'))];
  const by = indirectNames(copy).map(scriptName).join(', ');
  if (copy.person === undefined) return { select: selection(copy), measure: 'count()', size, by, helpers: [size] };
  const select = selection(copy, `${scriptName(copy.person)} AS ${person}`);
  return { select, measure: `count_distinct(${person})`, size, by, helpers: [size, person] };
}

export function suppresses(copy: Copy): boolean {
  return copy.suppress !== false && indirectNames(copy).length > 0;
}

export function copyScript(copy: Copy): string {
  if (!suppresses(copy)) return `${selection(copy)}\nUNLINK;\n`;
  const { select, measure, size, by, helpers } = groupsOf(copy);
  return [
    select,
    `WINDOW ${measure} AS ${size} BY ${by};`,
    `FILTER ${size} >= ${copy.k ?? DEFAULT_K};`,
    `DROP ${helpers.join(', ')};`,
    'UNLINK;\n',
  ].join('\n');
}

/** Gives one row: the number of rows that are alone in their group, and of those in groups under k. */
export function countingScript(copy: Copy): string {
  const { select, measure, size, by } = groupsOf(copy);
  const rows = scriptName(spareName(copy, 'group_rows'));
  const under = (limit: number): string => `sum(CASE WHEN ${size} < ${limit} THEN ${rows} END)`;
  return `${select} GROUP ${measure} AS ${size}, count() AS ${rows} BY ${by};
    GROUP ${under(2)} AS alone, ${under(copy.k ?? DEFAULT_K)} AS too_few;`;
}
