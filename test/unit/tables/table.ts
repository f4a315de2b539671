import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { testApp } from '#test/support/test-app.ts';

export const source = { kind: 'dataset', dataset: 't' };

/** An app with the dataset "t". */
export async function table(text, key, request = {}) {
  const app = testApp();
  await app.import('t', text, { key, ...request });
  const rowAt = async (offset) => ({
    key: (await app.page({ source }, { offset, limit: 1, rowKeys: true })).rows[0].at(-1),
  });
  const edit = (request) => app.call('rows.edit', { dataset: 't', ...request });
  return {
    ...app,
    rowAt,
    edit,
    set: async (offset, attribute, value) =>
      edit({ updates: [{ row: await rowAt(offset), values: [{ attribute, text: value }] }] }),
    alter: (change) => app.call('dataset.alter', { dataset: 't', change }),
    history: (command, input) => app.call(`history.${command}`, { dataset: 't', ...input }),
    shown: async (columns) => (await app.page({ source, columns })).rows,
    async parquet(query) {
      const path = join(app.root, 'source.parquet');
      const connection = await (await DuckDBInstance.create()).connect();
      await connection.run(`COPY (${query}) TO '${path}'`);
      connection.closeSync();
      return path;
    },
  };
}
