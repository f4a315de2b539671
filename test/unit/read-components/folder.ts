import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { testApp } from '#test/support/test-app.ts';

/** The app with a connection named `share` to a folder of these files. */
export async function folderApp(files = {}) {
  const app = testApp();
  const share = join(app.root, 'share');
  const place = (name) => {
    mkdirSync(dirname(join(share, name)), { recursive: true });
    return join(share, name);
  };
  const put = (name, text) => writeFileSync(place(name), text);
  mkdirSync(share);
  for (const [name, text] of Object.entries(files)) put(name, text);
  await app.call('connection.add', { connection: { name: 'share', root: share } });
  return {
    ...app,
    share,
    put,
    remove: (name) => rmSync(join(share, name), { recursive: true }),
    async parquet(queries: Record<string, string>) {
      const instance = await DuckDBInstance.create();
      const connection = await instance.connect();
      for (const [name, query] of Object.entries(queries)) await connection.run(`COPY (${query}) TO '${place(name)}'`);
      connection.closeSync();
      instance.closeSync();
    },
    read: (yaml?: string) => app.call('component.run', { component: 'visits', yaml }),
    select: (columns = '*') => app.rows(`USE "visits"; SELECT ${columns};`),
  };
}

/** A component on `share`, with more lines under `read` and under `component`. */
export const component = (read = '', rest = '', source = '{}') =>
  `component:\n  read:\n    connection: share\n    local_file: ${source}\n    ${read}\n  ${rest}\n`;
