import { scriptName } from '../language/tokens.ts';
import { closestName, freeName, looseName } from '../names.ts';
import { commonType } from '../widen.ts';
import type { StepColumn } from './kind.ts';
import { presetUse } from './presets.ts';
import { comparisons, join, match, type Join, type Match, type Pairing } from './table-steps.ts';
import { columnNameOf } from './terms.ts';

export type Sides = Readonly<{ left: readonly StepColumn[]; right: readonly StepColumn[] }>;

/** Statements to put after the rows that a join or match reads. */
export type PartnerScripts = Readonly<{
  pairs: string;
  leftAlone: string;
  rightAlone: string;
  right: string;
}>;

/** The name by which a step reads the other table's columns. */
export function qualifierOf({ table, alias }: Pairing): string {
  return alias || (columnNameOf(table) ?? 'metadata');
}

/** The rows that find a partner, and those that do not. Throws `Incomplete`. */
export function partnerScripts(values: Join | Match, { left, right }: Sides): PartnerScripts {
  const free = (wanted: string): string =>
    scriptName(freeName(wanted, (taken) => [...left, ...right].some(({ name }) => name === taken)));
  const onlyRight = `SELECT ${scriptName(qualifierOf(values))}.*;`;
  const other = `USE ${values.table};`;
  if ('closestFirst' in values) {
    const having = (status: string): string => `${match.write(values)}; FILTER ${free('match_status')} == '${status}';`;
    return {
      pairs: having('matched'),
      leftAlone: `${having('left only')} SELECT ${left.map(({ term }) => term).join(', ')};`,
      rightAlone: `${having('right only')} ${onlyRight}`,
      right: other,
    };
  }
  const joined = (keep: Join['keep']): string => `${join.write({ ...values, keep })};`;
  const marker = free('has_left_row');
  return {
    pairs: joined('inner'),
    leftAlone: joined('anti'),
    rightAlone: `SELECT *, true AS ${marker}; ${joined('right')} FILTER ${marker} IS NULL; ${onlyRight}`,
    right: other,
  };
}

/** A short word for a dataset, such as `customers` for `Customers 2025.csv`. */
export function aliasFor(table: string, isTaken: (name: string) => boolean): string {
  return freeName(/\p{L}[\p{L}\p{M}]*/u.exec(table.replace(/\.\w{2,7}$/, ''))?.[0].toLowerCase() ?? 'other', isTaken);
}

/** The likeliest pairs: for the chosen column if there is one, else the other table's key, else a shared name. */
export function likelyPairs(
  { left, right }: Sides,
  alias: string,
  key: readonly string[],
  chosen: StepColumn | undefined,
): Pairing['pairs'] {
  const pair = (own: StepColumn | undefined, other: StepColumn | undefined): Pairing['pairs'][number] => {
    const clashes = own && other && commonType(own.type, other.type) === null;
    return presetUse(comparisons, clashes ? 'as-text' : 'equals', own?.term, other?.term);
  };
  // An order's customer_id is the customers' id.
  const partnerOf = ({ name }: StepColumn): StepColumn | undefined =>
    [`${alias.replace(/s$/, '')}${name}`, name].flatMap((wanted) =>
      left.filter((one) => looseName(one.name) === looseName(wanted)),
    )[0];
  if (chosen) {
    const nearest = closestName(
      chosen.name,
      right.map(({ name }) => name),
    );
    return [pair(chosen, right.find((one) => partnerOf(one) === chosen) ?? right.find(({ name }) => name === nearest))];
  }
  const shared = right.filter(partnerOf);
  const keyed = shared.filter(({ name }) => key.includes(name));
  return (keyed.length > 0 ? keyed : [shared[0]]).map((other) => pair(other && partnerOf(other), other));
}
