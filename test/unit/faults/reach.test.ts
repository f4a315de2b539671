import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scriptName, scriptString } from '#shared/language/tokens.ts';
import { connectTo, program, serving } from '#test/support/command-line.ts';
import { pick, testApp } from '#test/support/test-app.ts';
import { component, folderApp } from '#test/unit/read-components/folder.ts';
import { IS_LONG } from './random.ts';
import { scenarioNames } from './scenarios.ts';
import { inputOf, scenarioRunner } from './run-scenario.ts';

test('a script has no way to name a file', async () => {
  const app = testApp();
  await app.import('t', 'a\n1\n');
  const path = app.file('secret.csv', 'a\nSECRET\n');
  const names = [path, join(app.root, '*.csv'), '../secret.csv'];
  for (const script of names.flatMap((name) => [
    `USE ${scriptName(name)};`,
    `USE ${scriptString(name)};`,
    `USE t; UNION ALL WITH ${scriptName(name)};`,
    `USE t; CROSS JOIN WITH read_csv(${scriptString(name)}) AS f;`,
    ...['read_text', 'read_blob', 'glob', 'getenv', 'query'].map(
      (call) => `USE t; SELECT ${call}(${scriptString(name)});`,
    ),
  ]))
    await expect(app.rows(script), script).rejects.toMatchObject({ failure: { code: 'bad-script' } });
});

test.skipIf(process.platform === 'win32')(
  "no pattern, link or odd name leads a component out of its connection's folder",
  async () => {
    // The engine would take these names for patterns, which match the link.
    const app = await folderApp({ 'in/[s]ecret.csv': 'n\nown\n', 'in/*.csv': 'n\nown too\n' });
    const secret = app.file('secret.csv', 'n\nSECRET\n');
    symlinkSync(secret, join(app.share, 'in/secret.csv'));
    // A folder whose name only starts like the connection's.
    mkdirSync(`${app.share}-other`);
    writeFileSync(`${app.share}-other/a.csv`, 'n\nSECRET\n');
    symlinkSync(`${app.share}-other`, join(app.share, 'beside'));
    symlinkSync('beside/a.csv', join(app.share, 'chained.csv'));
    const read = (source) => app.read(component('', '', source));

    for (const glob of ['../*.csv', '../../*.csv', '{..,x}/secret.csv', secret])
      await expect(read(`{ path: in/, include: [{ glob: "${glob}" }] }`), glob).rejects.toThrow('matches');
    for (const path of ['in/', 'beside/', 'beside/a.csv', 'chained.csv'])
      await expect(read(`{ path: ${path} }`), path).rejects.toThrow('leads out');
    await expect(
      app.read(component(`columns: [{ x: { load_expr: "READ_TEXT('${secret}')" } }]`)),
    ).rejects.toMatchObject({ failure: { code: 'bad-script' } });
    await read('{ path: in/, exclude: [{ regex: ^secret }] }');
    expect(pick(await app.select('n'), 'n').sort()).toEqual(['own', 'own too']);
  },
);

const TRACE = ['-f', '--seccomp-bpf', '-qq', '-e', 'trace=socket,bind,connect,sendto,sendmsg,sendmmsg'];
const canTrace = spawnSync('strace', [...TRACE, 'true']).status === 0;

// The system calls show what the engine's native code does too. The browser's side is watched in every UI test.
test.skipIf(!canTrace).each(IS_LONG ? scenarioNames : (['rows', 'dataflows'] as const))(
  'the app opens no connection while it writes: %s',
  async (scenario) => {
    const place = await scenarioRunner(scenario).newPlace();
    const log = join(place.folder, 'calls.txt');
    const serve = [process.execPath, program, '-w', place.workspace, 'serve'];
    const tracer = spawn('strace', [...TRACE, '-o', log, ...serve], { detached: true });
    const closed = once(tracer, 'close');
    try {
      const { client } = await connectTo((await serving(tracer)).url);
      for (const step of place.steps) await client.call(step[0], await inputOf(client, step));
    } finally {
      process.kill(-Number(tracer.pid), 'SIGTERM');
      await closed;
    }
    const calls = readFileSync(log, 'utf8').split('\n');
    expect(calls.filter((call) => call.includes('AF_INET'))).toEqual([
      expect.stringContaining('socket(AF_INET, SOCK_STREAM'),
      expect.stringMatching(/bind\(.*"127\.0\.0\.1"/),
    ]);
  },
);
