import { join } from 'node:path';
import { sql, type Sql } from '#shared/sql.ts';

/** Queries with the columns `entity`, which is the right answer, `source`, and the attributes. */
export function corpusSets(corpus: string) {
  const csv = (file: string, options = sql``): Sql =>
    sql`read_csv(${join(corpus, 'matching', file)}, all_varchar = true, header = true${options})`;
  const febrl = (file: string): Sql =>
    sql`SELECT split_part(rec_id, '-', 2) AS entity, 0 AS source, * EXCLUDE (rec_id) FROM ${csv(`febrl/${file}.csv`)}`;
  const linked = (left: Sql, right: Sql, mapping: Sql): Sql =>
    sql`SELECT * EXCLUDE (id) FROM (
      SELECT 'a' || id AS entity, 0 AS source, * FROM ${left}
      UNION ALL SELECT coalesce('a' || one, 'b' || id), 1, b.* FROM ${right} AS b LEFT JOIN ${mapping} AS m(one, other) ON other = id
      ORDER BY source, id)`;
  const shop = (file: string): Sql => csv(`amazon-google/${file}.csv`, sql`, delim = '#', quote = '"'`);
  const coraPairs = sql`read_csv(${join(corpus, 'matching/cora/cora_gt.csv')}, delim = '|', header = false)`;
  return {
    fake_1000: sql`SELECT cluster AS entity, 0 AS source, * EXCLUDE (cluster, unique_id) FROM ${csv('splink/fake_1000.csv')}`,
    febrl1: febrl('dataset1'),
    febrl3: febrl('dataset3'),
    dblpAcm: linked(
      csv('dblp-acm/DBLP2.csv', sql`, encoding = 'latin-1'`),
      csv('dblp-acm/ACM.csv'),
      csv('dblp-acm/DBLP-ACM_perfectMapping.csv'),
    ),
    fodorsZagats: linked(
      csv('fodors-zagats/fodors.csv'),
      csv('fodors-zagats/zagats.csv'),
      csv('fodors-zagats/matches_fodors_zagats.csv'),
    ),
    amazonGoogle: linked(shop('amazon'), shop('gp'), shop('gt')),
    cora: sql`SELECT least(id, (SELECT min(least(column0, column1)) FROM ${coraPairs} WHERE id IN (column0, column1))) AS entity,
        0 AS source, * EXCLUDE (id, "Entity Id", column13)
      FROM (SELECT *, CAST("Entity Id" AS INTEGER) AS id FROM ${csv('cora/cora.csv', sql`, delim = '|', quote = ''`)}) ORDER BY id`,
  };
}

/** Pairwise precision, recall and F1 of a table with the columns `entity` and `cluster`, and the pairs found. */
export function pairScores(table: Sql): Sql {
  const pairs = (keys: Sql): Sql =>
    sql`(SELECT CAST(sum(n * (n - 1) // 2) AS DOUBLE) FROM (SELECT count(*) AS n FROM ${table} GROUP BY ${keys}))`;
  return sql`SELECT hits / greatest(found, 1), hits / greatest(wanted, 1), 2 * hits / greatest(found + wanted, 1), found
    FROM (SELECT ${pairs(sql`entity, cluster`)} AS hits, ${pairs(sql`cluster`)} AS found, ${pairs(sql`entity`)} AS wanted)`;
}
