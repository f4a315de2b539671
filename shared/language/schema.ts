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
}>;

export type UnifiedAttribute = Readonly<{
  id: number;
  name: string;
  /** The IDs of the input attributes that are mapped to it. */
  mapped: ReadonlySet<number>;
}>;

export type ProjectSchema = Readonly<{
  name: string;
  /** Random, so that a `tamr_id` reveals nothing. */
  salt: string;
  inputs: readonly DatasetSchema[];
  unified: readonly UnifiedAttribute[];
}>;

/** All that the checker may know of a workspace. */
export type Schemas = Readonly<{
  datasetNames(): readonly string[];
  dataset(name: string): DatasetSchema | undefined;
  properties(): readonly Property[];
}>;
