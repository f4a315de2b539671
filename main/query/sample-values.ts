import { isCleared } from '#shared/features/privacy.ts';
import { sql, sqlList } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { cellName, idsOf } from '#main/engine/part.ts';
import { rowsOf } from '#main/engine/row-order.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import type { Reader } from './checked-source.ts';
import { openView } from './checked-view.ts';
import { requireAttribute, requireDataset } from '#main/store/catalog/datasets.ts';

const [MIN_ROWS, MAX_ROWS] = [500, 20_000];
const MAX_CELLS = 300_000;
const MAX_VALUE_LENGTH = 100;
export const SAMPLE_SIZE = 200;

/** A distinct value. Each sample holds those with the lowest hashes, so two samples pick the same of what they share. */
export type Sampled = Readonly<{ text: string; hash: number }>;

/** One sample for each attribute, from the dataset's first rows. It is empty for one above the reader's clearance. */
export async function sampleValues(
  dataset: string,
  attributes: readonly string[],
  reader: Reader,
): Promise<Sampled[][]> {
  const cleared = await reader.workspace.read((catalog) => {
    const stored = requireDataset(catalog, dataset);
    const levels = levelsOf(catalog);
    return attributes.filter((name) =>
      isCleared(reader.actor.clearance, levels.of(requireAttribute(stored, name).id).level),
    );
  });
  const samples = cleared.length === 0 ? [] : await sampleCleared(dataset, cleared, reader);
  const byName = new Map(cleared.map((name, index) => [name, samples[index]]));
  return attributes.map((name) => byName.get(name) ?? []);
}

async function sampleCleared(dataset: string, attributes: string[], reader: Reader): Promise<Sampled[][]> {
  const checked = await openView({ source: { kind: 'dataset', dataset }, columns: attributes }, reader);
  const { columns: byName, relation } = checked.table;
  const columns = [...byName.values()];
  let wanted = Math.max(MIN_ROWS, Math.min(MAX_ROWS, Math.floor(MAX_CELLS / columns.length)));
  const heads = [];
  for (const part of await checked.emit(columns, 'preview', relation, { offset: 0, limit: wanted })) {
    if (wanted <= 0) break;
    heads.push(sql`(${rowsOf(part, idsOf(columns), relation.order, { offset: 0, limit: wanted })})`);
    wanted -= Math.max(1, part.rowCount ?? part.extent);
  }
  const samples = attributes.map((): Sampled[] => []);
  if (heads.length === 0) return samples;
  const texts = columns.map(({ id, type }) => sql`left(trim(${textOf(cellName(id), type)}), ${MAX_VALUE_LENGTH})`);
  const query = sql`
    SELECT place, min(text), CAST(hash(lower(text)) >> 16 AS DOUBLE) AS rank
    FROM (SELECT unnest(range(${columns.length}))::INTEGER AS place, unnest([${sqlList(texts)}]) AS text
          FROM (${sqlList(heads, sql` UNION ALL `)}))
    WHERE text <> '' GROUP BY place, rank
    QUALIFY row_number() OVER (PARTITION BY place ORDER BY rank) <= ${SAMPLE_SIZE} ORDER BY place, rank`;
  for await (const [places = [], values = [], hashes = []] of reader.engine.stream(query, { signal: reader.signal })) {
    places.forEach((place, row) =>
      samples[Number(place)]?.push({ text: values[row] as string, hash: Number(hashes[row]) }),
    );
  }
  return samples;
}
