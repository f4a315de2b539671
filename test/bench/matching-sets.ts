import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { sql, type Sql } from '#shared/sql.ts';
import { withBlanks, withFewerPartners, withMovedValues } from '#test/unit/mastering/harder-sets.ts';
import { corpusSets } from '#test/unit/mastering/labelled-sets.ts';
import { organisations, people, products, type Noisy } from '#test/unit/mastering/noisy-records.ts';
import { listings, notables } from '#test/unit/mastering/sparse-records.ts';

/** `table` has `entity`, `source` and the attributes. */
export type MatchingSet = { name: string; table: Sql; across?: boolean; hasNoDuplicates?: boolean };

const { COLOPHON_CORPUS: corpus, COLOPHON_TABLES: tables, COLOPHON_SEED = '91' } = process.env;

const only = (table: Sql, columns: Sql): Sql => sql`SELECT entity, source, ${columns} FROM (${table})`;
const csv = (path: string): Sql => sql`read_csv(${path}, all_varchar = true, header = true)`;
const listedOnce = (name: string, rows: Sql): MatchingSet => ({
  name,
  table: sql`SELECT row_number() OVER () AS entity, 0 AS source, * FROM (${rows})`,
  hasNoDuplicates: true,
});

const unrelated = (name: string, table: Sql): MatchingSet => ({
  name: `${name}, no partners`,
  table: withFewerPartners(table, 0),
  across: true,
  hasNoDuplicates: true,
});

function publicSets(folder: string): MatchingSet[] {
  const sets = corpusSets(folder);
  const side = (table: Sql, source: number): Sql =>
    sql`SELECT * EXCLUDE (entity, source) FROM (${table}) WHERE source = ${source}`;
  const zipCodes = csv(join(folder, 'real/vega-datasets/zipcodes.csv'));
  return [
    { name: 'Amazon-Google', table: sets.amazonGoogle, across: true },
    { name: 'Cora', table: sets.cora },
    { name: 'fake_1000', table: sets.fake_1000 },
    { name: 'Febrl 1', table: sets.febrl1 },
    { name: 'Febrl 3', table: sets.febrl3 },
    { name: 'Febrl 3, names and birth date', table: only(sets.febrl3, sql`given_name, surname, date_of_birth`) },
    { name: 'DBLP-ACM', table: sets.dblpAcm, across: true },
    { name: 'DBLP-ACM, titles', table: only(sets.dblpAcm, sql`title`), across: true },
    { name: 'DBLP-ACM as one table', table: sets.dblpAcm },
    { name: 'Fodors-Zagats', table: sets.fodorsZagats, across: true },
    { name: 'Fodors-Zagats, names', table: only(sets.fodorsZagats, sql`name`), across: true },
    { name: 'Fodors-Zagats as one table', table: sets.fodorsZagats },
    { name: 'Amazon-Google, titles', table: only(sets.amazonGoogle, sql`title`), across: true },
    { name: 'Amazon-Google, few partners', table: withFewerPartners(sets.amazonGoogle, 0.2), across: true },
    {
      name: 'Amazon-Google, moved values',
      table: withMovedValues(sets.amazonGoogle, 'title', ['manufacturer', 'price']),
      across: true,
    },
    { name: 'DBLP-ACM, few partners', table: withFewerPartners(sets.dblpAcm, 0.1), across: true },
    {
      name: 'DBLP-ACM, moved values',
      table: withMovedValues(sets.dblpAcm, 'title', ['authors', 'venue', 'year']),
      across: true,
    },
    { name: 'Cora, more blanks', table: withBlanks(sets.cora, 0.2) },
    { name: 'fake_1000, more blanks', table: withBlanks(sets.fake_1000, 0.2) },
    { name: 'Febrl 3, more blanks', table: withBlanks(sets.febrl3, 0.45) },
    unrelated('Amazon-Google', sets.amazonGoogle),
    unrelated('DBLP-ACM', sets.dblpAcm),
    unrelated('Fodors-Zagats', sets.fodorsZagats),
    listedOnce('Fodors', side(sets.fodorsZagats, 0)),
    listedOnce('Zagats', side(sets.fodorsZagats, 1)),
    listedOnce('DBLP', side(sets.dblpAcm, 0)),
    listedOnce('zip codes', sql`FROM ${zipCodes}`),
    listedOnce(
      'towns',
      sql`SELECT DISTINCT ON (city, state) * EXCLUDE (zip_code) FROM ${zipCodes} ORDER BY zip_code LIMIT 4000`,
    ),
  ];
}

export function matchingSets(tableOf: (records: Noisy[]) => Sql): MatchingSet[] {
  const shape = { count: 5000, seed: Number(COLOPHON_SEED) };
  const plain = Object.entries({ people, organisations, products });
  return [
    ...(corpus ? publicSets(corpus) : []),
    ...plain.map(([name, generate]) => ({ name: `Invented ${name}`, table: tableOf(generate(shape)) })),
    { name: 'Invented products, noisy', table: tableOf(products({ ...shape, noise: 2.5 })) },
    { name: 'Invented products, two sources', table: tableOf(products({ ...shape, sources: 2 })), across: true },
    { name: 'Invented listings', table: tableOf(listings({ ...shape, count: 10_000 })), across: true },
    {
      name: 'Invented listings, misplaced values',
      table: tableOf(listings({ ...shape, small: 0.3, shared: 0.6, misplaced: 0.6, noise: 1.3 })),
      across: true,
    },
    { name: 'Invented notables', table: tableOf(notables({ ...shape, count: 10_000 })) },
    { name: 'Invented notables, noisy', table: tableOf(notables({ ...shape, count: 10_000, noise: 1.6 })) },
    { name: 'Invented people, two sources', table: tableOf(people({ ...shape, sources: 2, noise: 2 })), across: true },
    {
      name: 'Invented people, few partners',
      table: withFewerPartners(tableOf(people({ ...shape, sources: 2 })), 0.1),
      across: true,
    },
    {
      name: 'Invented products, few partners',
      table: withFewerPartners(tableOf(products({ ...shape, sources: 2 })), 0.1),
      across: true,
    },
    unrelated('invented people', tableOf(people({ ...shape, sources: 2 }))),
    unrelated('invented products', tableOf(products({ ...shape, sources: 2 }))),
    unrelated('invented listings', tableOf(listings({ ...shape, small: 0.3 }))),
    ...plain.map(([name, generate]) => ({
      name: `invented ${name}`,
      table: tableOf(generate({ ...shape, repeats: 0 })),
      hasNoDuplicates: true,
    })),
    ...(tables ? readdirSync(tables) : []).map((file) =>
      listedOnce(basename(file, '.csv'), sql`FROM ${csv(join(tables!, file))}`),
    ),
  ];
}
