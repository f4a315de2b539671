import type { DataType } from '#shared/data-type.ts';
import type { ReadColumn } from '#main/ingest/reader.ts';
import type { TextColumn } from './infer-types.ts';

/** What a format with types of its own knows about a column. A nested one comes as JSON. */
export type ColumnPlan =
  (Omit<TextColumn, 'field'> & Pick<ReadColumn, 'unquoted'>) | Readonly<{ nestedType: DataType }>;
