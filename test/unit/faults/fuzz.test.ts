import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { commands } from '#shared/commands.ts';
import { connectTo, program, serving, startNode } from '#test/support/command-line.ts';
import { component } from '#test/unit/read-components/folder.ts';
import { IS_LONG, randomFrom, SEED } from './random.ts';
import { removeFolder } from '#test/support/remove-folder.ts';

// Input goes to a real server with a small heap, so that one which takes too much memory or time fails its test.
const HEAP_MEGABYTES = 256;
const MAX_MILLISECONDS = 20_000;
const ROUNDS = IS_LONG ? 20 : 1;

const root = mkdtempSync(join(tmpdir(), 'colophon-fuzz-'));
const table = join(root, 'share', 't.csv');
let server;
let client;

beforeAll(async () => {
  mkdirSync(join(root, 'share'));
  writeFileSync(table, 'id,city\n1,Oslo\n2,Bern\n');
  const heap = `--max-old-space-size=${HEAP_MEGABYTES}`;
  server = await serving(startNode([heap, program, '-w', 'workspace', 'serve'], { cwd: root, env: { TMPDIR: root } }));
  ({ client } = await connectTo(server.url));
  await client.call('import.run', { files: ['t', 'u'].map((dataset) => ({ file: { path: table }, dataset })) });
  await client.call('connection.add', { connection: { name: 'share', root: join(root, 'share') } });
  await client.call('project.create', { name: 'p', inputs: ['t', 'u'] });
});

afterAll(async () => {
  await server.stop('SIGKILL');
  await removeFolder(root);
});

/** Any answer or plain refusal will do. Gives whether it was an answer. */
async function survives(name, input, about = input) {
  const tooSlow = sleep(MAX_MILLISECONDS, { code: 'internal', message: 'Too slow' }, { ref: false });
  const answer = client.call(name, input).then(
    () => null,
    ({ failure }) => failure,
  );
  const failure = await Promise.race([answer, tooSlow]);
  const context = `seed ${SEED}, ${name} ${JSON.stringify(about)?.slice(0, 400)}: ${failure?.message.slice(0, 200)}`;
  expect.soft(failure?.code, context).not.toBe('internal');
  expect(failure?.message ?? '', context).not.toMatch(/Too slow|connect(ed|ion) to/);
  return failure === null;
}

function dice(topic) {
  const random = randomFrom(crc32(topic, SEED));
  const below = (count) => Math.floor(random() * count);
  const oneOf = (items) => items[below(items.length)];
  /** Cuts, splices and repeats. A piece repeated thousands of times finds deep recursion and backtracking. */
  function mangled(samples, pieces) {
    let text = oneOf(samples);
    for (let edits = 1 + below(3); edits > 0; edits -= 1) {
      const at = below(text.length + 1);
      const piece = below(3) === 0 ? oneOf(samples).slice(at, at + 1 + below(12)) : oneOf(pieces);
      text = text.slice(0, at) + piece.repeat(oneOf([0, 1, 1, 1, 1, 2, 150, 30_000])) + text.slice(at + below(3));
    }
    return text.slice(0, 900_000);
  }
  return { below, oneOf, mangled };
}

const ODD = ['\0', '\ufeff', '\u{1f600}', 'İ', '\r', '\n', ' ', '\\', '"', "'", '9', '-', '.', 'e', '__proto__'];

describe('no crash, hang or internal error comes of mangled', { timeout: 1_800_000 }, () => {
  async function fuzz(runs, attempt) {
    const answers = [];
    for (let run = 0; run < runs * ROUNDS; run += 1) answers.push(await attempt(run));
    expect(answers).toContain(true);
  }

  test('scripts', async () => {
    const { mangled } = dice('scripts');
    const samples = [
      "USE t; SELECT *, CASE WHEN id > 1 THEN upper(city) ELSE 'x' END AS c; FILTER c IN ('a', 'b') OR NOT id BETWEEN 1 AND 2;",
      "USE t; a: { FILTER matches('(a+)+', city); }; JOIN WITH u AS o ON id == o.id; GROUP count() AS n BY city;",
      "USE t; SELECT map(lambda n: -n * 2.5, array(id, 2)) AS a, to_date(city, 'yyyy-MM-dd') AS d; EXPLODE a; /* end */",
    ];
    const pieces = [
      ...ODD,
      '(',
      '{',
      '/*',
      'NOT ',
      ' + 1',
      ' || city',
      'upper(',
      'array(',
      ', id',
      ' SELECT *;',
      'a: ',
    ];
    await fuzz(100, () => survives('script.check', { source: { kind: 'script', script: mangled(samples, pieces) } }));
  });

  test('load expressions and their YAML', async () => {
    const { mangled } = dice('components');
    const samples = [
      "CONCAT('a', SUBSTR(column, 2, 3)) || UPPER(column)",
      "SAFE_CAST(REGEXP_EXTRACT(column, r'(\\d+)') AS NUMERIC(10, 2)) * -1.5",
      "IF(column LIKE '%t' AND 1 <> 2, PARSE_DATE('%Y-%m-%d', '2024-01-02'), NULL) -- note",
    ];
    const pieces = [...ODD, '(', ')', '/*', '`', "r'", 'CAST(', ' AS ', ' + 1', '%', '[', '{', ': ', '&a ', '*a', '- '];
    const yamlFor = (text) => component(`columns: [{ _ascend_source: { load_expr: ${JSON.stringify(text)} } }]`);
    await fuzz(60, (run) => {
      const yaml = run % 4 ? yamlFor(mangled(samples, pieces)) : mangled(samples.map(yamlFor), pieces);
      return survives('component.preview', { yaml });
    });
  });

  test('YAML that is nested thousands deep', async () => {
    for (const depth of [1500, 30_000]) {
      for (const text of ['- ', '[', '? '].map((piece) => `component:\n ${piece.repeat(depth)}x\nb: 1`)) {
        expect(await survives('component.preview', { yaml: text })).toBe(false);
        expect(await survives('project.apply', { text })).toBe(false);
      }
    }
  });

  test.each([
    [
      'csv',
      ['a,b,c\n1,"x ""y""",\n2,"two\nlines",z\n', 'Title\n\na;b\n1,5;é\r\n2,5;"q"\r\n'],
      [',', ';', '\t', '""', '#'],
    ],
    [
      'json',
      ['[{"a":1,"b":{"c":[1.5e3,null,"\\u00e9"]}},{"a":true}]', '{"a":[]}\n{"a":[{"b":"x"}]}\n'],
      ['[', '{"a":', '}', ',', '\\ud800', 'e999', '[],'],
    ],
    [
      'types.csv',
      [
        'n,d,t,m\n1,2024-02-29,13:30:00,"1,234.50"\n-20,2024-12-31,01:02:03.5,$5\n',
        'd,s,b\n31/12/2024,2024-01-02T03:04:05+01:00,true\n1 Jan 2024,2024-01-02 03:04,no\n',
      ],
      ['0', '00', '1e400', '/', ':', '%', '+', 'Z', '٣', '99999999999999999999'],
    ],
  ])('%s files', async (extension, samples, pieces) => {
    const { mangled } = dice(extension);
    const path = join(root, `fuzzed.${extension}`);
    await fuzz(10, () => {
      const text = mangled(samples, [...ODD, ...pieces]);
      writeFileSync(path, text);
      return survives('import.plan', { files: [{ file: { path } }] }, text.replaceAll(/(.{1,20}?)\1{99,}/gs, '($1)*'));
    });
  });

  test('command input', async () => {
    const known = { dataset: ['t', 'u'], project: ['p'], inputs: ['t', 'u'], script: ['USE t;', ''], path: [table] };
    // None is a path that leaves the server's folder.
    const texts = ['', ' ', 'id', 'city', 'id', 'city', 't', '1:0', 'x.csv', 'x'.repeat(5000), ...ODD];
    const numbers = [0, 1, 1, 2, -1, 1.5, 2 ** 31, Number.MAX_SAFE_INTEGER];
    for (const [name, { input, access }] of Object.entries(commands)) {
      const { below, oneOf } = dice(name);
      const schema = z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' });
      const make = (node, key) => {
        if (below(40) === 0 || node.$ref) return oneOf([null, [], {}, -1, 'x', [[[]]], true]);
        if (node.anyOf ?? node.oneOf) return make(oneOf(node.anyOf ?? node.oneOf), key);
        if (node.enum ?? node.const !== undefined) return oneOf(node.enum ?? [node.const]);
        const type = oneOf([node.type].flat());
        if (type === 'array') return Array.from({ length: below(3) }, () => make(node.items ?? {}, key));
        if (type === 'object') {
          const given = Object.entries(node.properties ?? {}).filter(
            ([one]) => node.required?.includes(one) || below(3) === 0,
          );
          return Object.fromEntries(given.map(([one, inner]) => [one, make(inner, one)]));
        }
        if (type === 'string')
          return oneOf(
            known[key] && below(5) > 0 && (key !== 'path' || name.startsWith('import')) ? known[key] : texts,
          );
        return oneOf({ integer: numbers, number: numbers, boolean: [true, false] }[type] ?? [null]);
      };
      // These would take away what the others work on.
      if (/^(example\.|user\.|(dataset|project)\.(delete|rename)$)/.test(name)) continue;
      for (let run = 0; run < (access === 'read' ? 4 : 3) * ROUNDS; run += 1) await survives(name, make(schema));
    }
    expect((await client.call('workspace.check', {})).problems).toEqual([]);
  });
});
