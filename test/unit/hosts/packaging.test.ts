import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Arch } from 'electron-builder';
import { expect, test, vi } from 'vitest';
import manifest from '#package' with { type: 'json' };
import { resultOf, root, startNode } from '#test/support/command-line.ts';
import { afterPack } from '../../../scripts/check-package.js';
import { launchMain } from './electron-double.ts';
import { scratch } from '#test/support/scratch.ts';

/** In Electron's binary, this text is followed by a version, a count, and a 0 or 1 for each fuse. */
const FUSE_HEADER = 'dL7pKGdnNz796PbbjQWNKmHXBZaB9tsX\u0001\u0008';

const filesUnder = (folder: string) => readdirSync(folder, { recursive: true, encoding: 'utf8' });
const { extractAll } = createRequire(import.meta.resolve('app-builder-lib'))('@electron/asar');

test.runIf(process.platform === 'linux')(
  'the Linux folder runs every engine and worker from its own files',
  async () => {
    const { folder, workspace, write } = scratch();
    mkdirSync(join(folder, 'stand-in', 'resources'), { recursive: true });
    write('stand-in/electron', `${FUSE_HEADER}11110011`);
    const builder = join(root, 'node_modules', 'electron-builder', 'cli.js');
    const output = join(folder, 'node_modules', 'out');
    const settings = [`-c.electronDist=${join(folder, 'stand-in')}`, `-c.directories.output=${output}`];
    const built = await resultOf(startNode([builder, '--linux', 'dir', ...settings], { cwd: root }));
    expect(built.code, built.stdout + built.stderr).toBe(0);

    const linux = join(output, process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`);
    expect(readFileSync(join(linux, 'colophon-desktop'), 'latin1')).toBe(`${FUSE_HEADER}00001100`);
    const unpacked = join(linux, 'resources', 'app.asar.unpacked');
    expect(
      filesUnder(unpacked)
        .filter((file) => /\.(node|so|bare)$/.test(file))
        .sort(),
    ).toEqual([
      `node_modules/@duckdb/node-bindings-linux-${process.arch}/duckdb.node`,
      `node_modules/@duckdb/node-bindings-linux-${process.arch}/libduckdb.so`,
      `node_modules/fs-native-extensions/prebuilds/linux-${process.arch}/fs-native-extensions.node`,
    ]);

    // A worker looks for packages beside its own files, and never in the archive.
    const workers = join(unpacked, 'dist', 'workers');
    const imported = filesUnder(workers)
      .filter((file) => file.endsWith('.mjs'))
      .flatMap((file) => [...readFileSync(join(workers, file), 'utf8').matchAll(/(?:from |import\()"([^"]+)"/g)])
      .map(([, name]) => `${name}/`);
    const needed = Object.keys(manifest.dependencies).filter((name) =>
      imported.some((one) => one.startsWith(`${name}/`)),
    );
    expect(needed).toContain('sql.js');
    expect(needed.filter((name) => !existsSync(join(unpacked, 'node_modules', name)))).toEqual([]);

    // Node reads no archive, so a folder takes its name. It lacks what must be found outside it.
    const [archive, extracted] = [join(linux, 'resources', 'app.asar'), join(folder, 'extracted')];
    extractAll(archive, extracted);
    rmSync(archive);
    cpSync(extracted, archive, {
      recursive: true,
      filter: (path) => !/extracted\/(examples|dist\/workers)$/.test(path),
    });
    expect(readdirSync(extracted).sort()).toEqual(['LICENSE', 'dist', 'examples', 'node_modules', 'package.json']);
    const shipped = filesUnder(join(root, 'dist')).filter((file) => !/^(bench|fixture|node\/cli)/.test(file));
    expect(filesUnder(join(extracted, 'dist')).sort()).toEqual(shipped.sort());

    vi.stubEnv('COLOPHON_WORKSPACE', workspace);
    const { loadPage, fetchPage } = await launchMain(folder, { entry: join(archive, manifest.main) });
    const [, script] = /src="\/(.*?)"/.exec(await (await fetchPage()).text())!;
    expect((await fetchPage(`app://colophon/${script}`)).status).toBe(200);

    const { call } = loadPage().client;
    const { project } = await call('example.open', {});
    const { rowCount } = await call('project.run', { project });
    expect(rowCount).toBeGreaterThan(0);
    const view = { source: { kind: 'dataset', dataset: `${project}_unified_dataset` } } as const;
    for (const path of [join(folder, 'out.parquet'), join(folder, 'out.xlsx')]) {
      await call('export.run', { view, path });
      expect(await call('import.run', { files: [{ file: { path } }] })).toMatchObject([{ rowCount }]);
    }
    for (const [kind, settings] of [
      ['mastering', {}],
      ['categorization', { labelAttribute: 'country' }],
    ] as const) {
      await call('project.create', { name: kind, kind, inputs: ['out.parquet'], settings });
      expect(await call('project.run', { project: kind })).toMatchObject({ rowCount });
    }
  },
  180_000,
);

test('a package without the native code of its system fails the build', () => {
  const { folder } = scratch();
  function add(...segments: string[]) {
    const parent = join(folder, 'app.asar.unpacked', 'node_modules', ...segments.slice(0, -1));
    mkdirSync(parent, { recursive: true });
    writeFileSync(join(parent, segments.at(-1)!), '');
  }
  const check = (arch: Arch) => () =>
    afterPack({ appOutDir: folder, arch, electronPlatformName: 'darwin', packager: { getResourcesDir: String } });
  add('@duckdb/node-bindings-darwin-arm64', 'duckdb.node');
  expect(check(Arch.x64)).toThrow('npm install --no-save --force @duckdb/node-bindings-darwin-x64@');
  expect(check(Arch.arm64)).toThrow('no fs-native-extensions for darwin-arm64');
  add('fs-native-extensions/prebuilds/darwin-arm64', 'fs-native-extensions.node');
  expect(check(Arch.arm64)).not.toThrow();
});

test('npm packs all that is built', () => {
  const built = readdirSync(join(root, 'dist')).filter((name) => !['bench', 'fixture'].includes(name));
  expect(manifest.files).toEqual(expect.arrayContaining(built.map((name) => `dist/${name}`)));
});

test('the command line runs without the compiled code of another build of Node', async () => {
  const { folder, write } = scratch();
  const loader = JSON.stringify(join(root, 'bin', 'compiled-modules.js'));
  const path = write('program.cjs', 'console.log(1)');
  const run = (code: string) =>
    resultOf(startNode(['-e', `import(require('url').pathToFileURL(${loader})).then((loader) => { ${code} })`, path]));
  await run(`Object.defineProperty(process, 'version', { value: 'v20.0.0' }); loader.saveCompiled(process.argv[1])`);
  expect(readdirSync(folder)).toHaveLength(2);
  // V8 knows a source only by its length, so it would run what was compiled.
  write('program.cjs', 'console.log(2)');
  expect(await run('loader.requireCompiled(process.argv[1])')).toEqual({ code: 0, stdout: '2\n', stderr: '' });
});
