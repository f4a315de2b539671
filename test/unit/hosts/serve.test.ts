import { once } from 'node:events';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { get, type IncomingMessage } from 'node:http';
import { basename, dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { startServer } from '#main/hosts/web/server.ts';
import { openApp } from '#main/app.ts';
import { connectTo, serving } from '#test/support/command-line.ts';
import { manyRows, people, scratch } from '#test/support/scratch.ts';

async function serve() {
  const cli = scratch();
  const server = await serving(cli.start('serve', '--port', '0'));
  onTestFinished(async () => {
    await server.stop();
  });
  const { origin, search, port } = new URL(server.url);
  const at = (route: string, query = {}) => `${origin}${route}${search}&${new URLSearchParams(query).toString()}`;
  return {
    ...server,
    cli,
    origin,
    port,
    at,
    async post(route: string, name: string, body?: string) {
      const response = await fetch(at(route, { name }), { method: 'POST', body });
      return (await response.json()) as { id: string; path: string; uri?: string };
    },
    connect: () => connectTo(server.url),
  };
}

async function statusOf(url: string, options = {}) {
  const [response] = (await once(get(url, options), 'response')) as [IncomingMessage];
  return response.resume().statusCode;
}

test('the page is served on loopback, under a policy that allows no inline script', async () => {
  const { url } = await serve();
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{32}$/);
  const response = await fetch(url);
  expect(await response.text()).toContain('<script type="module"');
  expect(response.headers.get('content-security-policy')).toContain("script-src 'self';");
});

test('a request without the token, for another host or from another site is refused', async () => {
  const { url, origin, at } = await serve();
  expect(await statusOf(`${origin}/`)).toBe(403);
  expect(await statusOf(`${origin}/?token=wrong`)).toBe(403);
  expect(await statusOf(`${origin}/upload?name=a.csv`, { method: 'POST' })).toBe(403);
  expect(await statusOf(url, { headers: { host: 'elsewhere.test' } })).toBe(403);
  expect(await statusOf(url, { headers: { origin: 'http://elsewhere.test' } })).toBe(403);
  await expect(once(new WebSocket(`${origin}/socket`), 'open')).rejects.toThrow('403');
  await expect(once(new WebSocket(at('/socket'), { origin: 'http://127.0.0.1:1' }), 'open')).rejects.toThrow('403');
});

test.each(['/../node/electron.js', '/..%2fnode%2felectron.js', '/%00.js', '/%zz.js'])(
  '%s is no asset',
  async (path) => {
    expect(await statusOf((await serve()).origin, { path })).toBe(404);
  },
);

test('the address given to a browser leads to the token only once', async () => {
  const app = openApp(scratch().workspace);
  const server = await startServer(app, 0);
  onTestFinished(() => server.disconnect().then(server.removeFiles));
  expect((await fetch(server.oneTimeUrl)).url).toBe(server.url);
  expect((await fetch(server.oneTimeUrl)).status).toBe(403);
});

test('an upload is imported under its own name, and an export is downloaded', async () => {
  const { post, at, connect } = await serve();
  const { client } = await connect();
  const file = await post('/upload', 'café list.csv', people);
  await client.call('import.run', { files: [{ file }] });
  const { sourceFiles } = await client.call('dataset.describe', { dataset: 'café list.csv' });
  expect(sourceFiles).toMatchObject([{ uri: 'upload:///caf%C3%A9%20list.csv', rowCount: 2 }]);

  const { id, path } = await post('/export', "Zoë's.csv");
  await client.call('export.run', { view: { source: { kind: 'dataset', dataset: 'café list.csv' } }, path });
  const download = await fetch(at('/download', { id }));
  expect(download.headers.get('content-disposition')).toBe("attachment; filename*=UTF-8''Zo%C3%AB%27s.csv");
  expect(await download.text()).toContain('1,Zoë,00501');
});

test('the audit log names a download as its user knows it, and any other file by its path', async () => {
  const { post, connect, cli } = await serve();
  const { client } = await connect();
  await client.call('import.run', { files: [{ file: await post('/upload', 't', people) }] });
  const view = { source: { kind: 'dataset', dataset: 't' } } as const;
  const elsewhere = join(realpathSync(cli.folder), 'out.csv');
  await client.call('export.run', { view, path: (await post('/export', 'out.csv')).path });
  await client.call('export.run', { view, path: elsewhere });
  await client.call('backup.create', { path: (await post('/export', 'b.zip')).path });
  expect((await client.call('audit.list', {})).events.map(({ summary }) => summary)).toEqual([
    'Backed up 1 dataset to the download "b.zip"',
    expect.stringContaining(`of "t" to ${elsewhere}, up to`),
    expect.stringContaining('of "t" to the download "out.csv", up to'),
  ]);
});

test('a name cannot lead an upload out of its folder', async () => {
  const { post } = await serve();
  expect(basename((await post('/upload', '../a.csv', people)).path)).toBe('.._a.csv');
  expect(basename((await post('/upload', '..', people)).path)).toBe('untitled');
});

test('a write by the command line is announced to the page', async () => {
  const { cli, connect } = await serve();
  const listener = vi.fn();
  (await connect()).client.subscribe(listener);
  await cli.ok('import', cli.write('people.csv', people));
  await vi.waitFor(() => expect(listener).toHaveBeenCalledWith({ kind: 'changed' }), 20_000);
});

test('an import goes on when its page has gone, and the next page can cancel it', async () => {
  const { cli, connect } = await serve();
  const first = await connect();
  const files = Array(100).fill({ file: { path: cli.write('big.csv', manyRows(300_000)) }, dataset: 'big' });
  const importing = first.client.call('import.run', { files }, { onEvent: () => first.socket.close() });
  await expect(importing).rejects.toThrow('connection');

  const { client } = await connect();
  const latestJob = async () => (await client.call('job.list', {}))[0]!;
  const { id, status } = await latestJob();
  expect(status).toBe('running');
  await client.call('job.cancel', { id });
  await expect.poll(latestJob, { timeout: 20_000 }).toMatchObject({ id, status: 'cancelled' });
  expect(await client.call('dataset.list', {})).toEqual([]);
});

test('a frame that is not a message closes that connection alone', async () => {
  const { connect } = await serve();
  const [broken, other] = [await connect(), await connect()];
  broken.socket.send('hello');
  await once(broken.socket, 'close');
  expect(await other.client.call('dataset.list', {})).toEqual([]);
});

test('a port in use is named', async () => {
  const { cli, port } = await serve();
  const { code, stderr } = await cli.run(['serve', '--port', port]);
  expect([code, stderr]).toEqual([1, expect.stringContaining(`Port ${port} is in use`)]);
});

test.skipIf(process.platform === 'win32').each(['SIGINT', 'SIGTERM'] as const)(
  '%s ends the server cleanly and removes its private folder',
  async (signal) => {
    const { post, connect, stop } = await serve();
    await connect();
    const folder = dirname(dirname((await post('/upload', 'people.csv', people)).path));
    expect(statSync(folder).mode & 0o077).toBe(0);
    expect(await stop(signal)).toEqual({ code: 0, stderr: '' });
    expect(existsSync(folder)).toBe(false);
  },
);
