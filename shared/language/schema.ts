import type { DataType } from '../data-type.ts';
import type { Property } from '../model.ts';

export type AttributeSchema = Readonly<{
  id: number;
  name: string;
  type: DataType;
  /** It has never held a value, so it takes any type at a union. */
  untyped: boolean;
}>;

export type DatasetSchema = Readonly<{
  id: number;
  name: string;
  attributes: readonly AttributeSchema[];
  /** Attribute IDs. */
  key: readonly number[];
  /** Rows have been matched by their key, so their metadata tells something about it. */
  isMatchedByKey?: boolean;
}>;

export type UnifiedAttribute = Readonly<{
  id: number;
  name: string;
  /** The IDs of the input attributes that are mapped to it. */
  mapped: ReadonlySet<number>;
  /** What several attributes of one input become: the first that is not empty, joined text, or an array. */
  rule: 'first' | 'join' | 'array';
  separator: string;
  /** It was a PIVOT's column, whose value is no longer in the data. */
  hasGone?: boolean;
}>;

export type InputScript = Readonly<{
  id: number;
  script: string;
  /** Dataset IDs. None means every input. */
  inputs: readonly number[];
}>;

export type ProjectSchema = Readonly<{
  name: string;
  /** Random, so that a `tamr_id` reveals nothing. */
  salt: string;
  inputs: readonly DatasetSchema[];
  unified: readonly UnifiedAttribute[];
  /** They run in this order on each of their inputs, before the union. */
  inputScripts: readonly InputScript[];
}>;

/** By a pivot's place in its script: the values that it finds, in order. */
export type PivotValues = ReadonlyMap<string, readonly (string | null)[]>;

/** All that the checker may know of a workspace. */
export type Schemas = Readonly<{
  datasetNames(): readonly string[];
  dataset(name: string): DatasetSchema | undefined;
  properties(): readonly Property[];
  pivotValues?: PivotValues;
  /** The time to assume, when an earlier run is worked out again. */
  now?: Date;
}>;
