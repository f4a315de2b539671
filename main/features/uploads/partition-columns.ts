import { unescape } from 'node:querystring';
import { types, type DataType } from '#shared/data-type.ts';
import { sql, sqlList, sqlName, sqlType } from '#shared/sql.ts';
import { BATCH_FIELDS } from '#main/ingest/staged-file.ts';
import { filesOf, type Incoming, type IncomingColumn } from './upload.ts';

const NO_VALUE = '__HIVE_DEFAULT_PARTITION__';

/** The values that Spark and Hive keep in the names of folders, as in `year=2025`, and not in the files. */
export type Partition = ReadonlyMap<string, string | null>;

export function partitionOf(folders: readonly string[]): Partition {
  return new Map(
    folders.flatMap((folder) => {
      const [, key, value = ''] = /^([^=]*[^=\s])=(.*)$/.exec(folder) ?? [];
      return key === undefined
        ? []
        : [[unescape(key), value === NO_VALUE || value === 'NULL' ? null : unescape(value)] as const];
    }),
  );
}

/** Adds a column for each key that a file does not hold itself. `partitions` are by the file's place in the request. */
export function withPartitions(incoming: readonly Incoming[], partitions: ReadonlyMap<number, Partition>): Incoming[] {
  const all = [...partitions.values()];
  const keys = new Set(all.flatMap((partition) => [...partition.keys()]));
  const keyTypes = Array.from(
    keys,
    (key) => [key, typeOf(all.flatMap((partition) => partition.get(key) ?? []))] as const,
  );
  return incoming.map((one) => {
    const own = filesOf(one).map(({ index }) => partitions.get(index));
    const isWanted = (key: string): boolean =>
      own.some((partition) => partition?.has(key)) &&
      !one.columns.some(({ name }) => name.toLowerCase() === key.toLowerCase());
    const added = keyTypes
      .filter(([key]) => isWanted(key))
      .map(([name, type]): IncomingColumn => {
        const values = sql`CAST([${sqlList(own.map((partition) => partition?.get(name) ?? null))}] AS ${sqlType(type)}[])`;
        const value = sql`${values}[${'source' in one.origin ? 1 : sql`${sqlName(BATCH_FIELDS.member)} + 1`}]`;
        const formula = { type, value, unreadable: null, reads: [], text: `the folder ${name}=` };
        return { name, sourceName: name, field: '', type, storedType: type, empty: false, formula };
      });
    return added.length === 0 ? one : { ...one, columns: [...one.columns, ...added] };
  });
}

function typeOf(values: readonly string[]): DataType {
  if (values.every((value) => /^(?:0|-?[1-9]\d{0,8})$/.test(value))) return types.integer;
  const isDate = (value: string): boolean =>
    /^[1-9]\d{3}-\d\d-\d\d$/.test(value) && new Date(value).toJSON()?.startsWith(value);
  return values.every(isDate) ? types.date : types.string;
}
