import type { DataType } from '#shared/data-type.ts';
import type { Sql } from '#shared/sql.ts';
import type { Spelling } from '#main/store/values/stored-column.ts';

/** One way to read a text column, proposed from some of its values and still to be confirmed on all. */
export type Reading = Readonly<{
  type: DataType;
  spelling: Spelling;
  /** What every value must match. */
  pattern: string;
  /** What a pattern cannot check, such as that a day exists. */
  check?: (field: string) => Sql;
  /** The value of `dateOrder` or `decimalMark` that this reading assumes, if it assumes one. */
  assumes?: string;
}>;

/** Readings with the same assumption, narrowest first: each is tried when the one before has failed. */
export type Candidates = readonly Reading[];

/** Gives the candidates that could fit some values, none of which is blank. */
export type Proposer = (values: readonly string[]) => Candidates[];
