import { types, type DataType } from '../data-type.ts';

type HiddenColumn = Readonly<{ label: string; type: DataType; alias?: string }>;

/** What every dataset knows about each row. `*` leaves these out; naming one brings it in. */
export const hiddenColumns = {
  _internal_id: { label: 'Internal ID', type: types.string },
  _date_created: { label: 'Date Created', type: types.instant },
  _date_modified: { label: 'Date Modified', type: types.instant },
  _user_id: { label: 'User ID', type: types.long },
  _dataflow_id: { label: 'Dataflow ID', type: types.long },
  _job_id: { label: 'Job ID', type: types.string },
  _uploader_id: { label: 'Uploader ID', type: types.long },
  _raw_source_json: { label: 'Raw Source Data JSON', type: types.string },
  _write_index: { label: 'Write Index', type: types.long },
  _source_uri: { label: 'Source File', type: types.string, alias: '_ascend_source' },
  _source_sheet: { label: 'Source Sheet', type: types.string },
  _source_row: { label: 'Source Record', type: types.long },
  _ingested_at: { label: 'Ingested At', type: types.instant, alias: '_ascend_ingested_at' },
} as const satisfies Record<string, HiddenColumn>;

export type HiddenName = keyof typeof hiddenColumns;
export const hiddenNames = Object.keys(hiddenColumns) as HiddenName[];

/** A hidden column's name in a dataset. An attribute of that name keeps it, and the hidden one gains underscores. */
export function hiddenNameIn(name: string, isAttribute: (name: string) => boolean): string {
  return isAttribute(name) ? hiddenNameIn(`_${name}`, isAttribute) : name;
}

export const systemAttributes = ['origin_source_name', 'origin_entity_id', 'tamr_id'] as const;
export type SystemAttribute = (typeof systemAttributes)[number];

export function isSystemAttribute(name: string): name is SystemAttribute {
  return (systemAttributes as readonly string[]).includes(name);
}

/** A system attribute, or an earlier project's, which is mapped as `source_…`. */
export function linksToSource(name: string): boolean {
  return isSystemAttribute(name.replace(/^(source_)+/, ''));
}
