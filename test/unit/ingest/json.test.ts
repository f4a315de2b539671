import fc from 'fast-check';
import { expect, test } from 'vitest';
import { JsonParser, jsonText } from '#main/ingest/formats/json/json-parser.ts';
import { importText, previewPath, save } from './staging.ts';

const importLines = (...lines: string[]) => importText(lines.join('\n'), {}, 'a.jsonl');

test('the parser agrees with JSON.parse, wherever the chunks end', () => {
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 5, stringUnit: 'binary' }), fc.integer({ min: 1, max: 9 }), (value, size) => {
      const text = JSON.stringify([' '.repeat(3000), value], null, 1);
      const parser = new JsonParser(
        (function* () {
          yield* text.match(new RegExp(`[^]{1,${size}}`, 'g')) ?? [];
        })(),
      );
      expect(JSON.parse(jsonText(parser.record()))).toEqual(JSON.parse(text));
    }),
  );
});

test.each([
  ['a.json', '[{"a":1,"2024":"x"},{"2024":"y","a":2}]'],
  ['a.json', '\uFEFF// export\r\n[{"a":1,"2024":"x",},\r\n{"a":2,"2024":"y"},]'],
  ['a.json', '{"a":1,"2024":"x"}\n{"a":2,"2024":"y"}\n'],
  ['a.json', '{"count":2,"tags":["t"],"data":[{"a":1,"2024":"x"},{"a":2,"2024":"y"}]}'],
  ['a.json', '[["a","2024"],[1,"x"],[2,"y"]]'],
  ['a.json', '{"fields":[{"name":"a"},{"name":"2024"}],"rows":[[1,"x"],[2,"y"]]}'],
  ['a.json', '{"links":[{"to":1},{"to":2},{"to":3}],"orders":[{"a":1,"2024":"x"},{"a":2,"2024":"y"}]}'],
  ['a.jsonl', '{"a":1,"2024":"x"}\n\n  \n{"a":2,"2024":"y"}'],
  ['a.jsonl', '[{"a":1,"2024":"x"},{"a":2,"2024":"y"}]'],
  ['a.txt', '{"a":1,"2024":"x"}\n{"a":2,"2024":"y"}\n'],
])('%s holds the same records as %j', async (name, text) => {
  expect(await importText(text, {}, name)).toMatchObject({
    names: ['a', '2024'],
    rows: [
      ['1', 'x'],
      ['2', 'y'],
    ],
  });
});

test('keys that first appear late are kept, nested ones too', async () => {
  const file = await importLines(
    '{"id":1,"geo":{"lat":2}}\n'.repeat(25_000),
    '{"id":2,"email":"x@example.org","geo":{"lat":2,"lon":3}}',
  );
  expect(file.names).toEqual(['id', 'geo', 'email']);
  expect([file.rows[0], file.rows[25_000]]).toEqual([
    ['1', '{"lat":2,"lon":null}', null],
    ['2', '{"lat":2,"lon":3}', 'x@example.org'],
  ]);
});

test.each([
  ['9007199254740993', 'long'],
  ['0.100000000000000007', 'decimal'],
  ['1e+300', 'double'],
])('%s keeps every digit, also when nested', async (number, type) => {
  expect(await importLines(`{"a":${number},"b":[${number}]}`)).toMatchObject({
    types: [type, `array[${type}]`],
    rows: [[number, `[${number}]`]],
  });
});

test('strings stay strings, unless they are dates', async () => {
  const file = await importLines('{"zip":"10001","flag":"true","day":"2025-01-02","none":"","n":1e3}');
  expect(file.types).toEqual(['string', 'string', 'date', 'string', 'double']);
  expect(file.column('none')).toEqual(['']);
});

test('values of several kinds become text, with nothing lost', async () => {
  const file = await importLines('{"a":{"b":1.50},"c":[1,"x",{"d":null}],"e":{}}', '{"a":"plain","c":null}', '{}');
  expect(file.rows).toEqual([
    ['{"b":1.50}', '["1","x","{\\"d\\":null}"]', '{}'],
    ['plain', null, null],
    [null, null, null],
  ]);
});

test('keys that repeat, clash or are odd are all kept', async () => {
  const file = await importLines('{"a":1,"a":2,"__proto__":3,"r":{"k":1,"K":2,"":3,"q\\"\'":4}}');
  expect(file.names).toEqual(['a', 'a_2', '__proto__', 'r']);
  expect(file.rows).toEqual([['1', '2', '3', '{"k":1,"K_2":2,"column_3":3,"q\\"\'":4}']]);
});

test('a preview reads only the first records', async () => {
  const preview = await previewPath(save('a.json', `[${'{"a":[1]},'.repeat(50_000)} broken`));
  expect(preview.rows).toEqual(Array.from({ length: 100 }, () => ['[1]']));
});

test('nested values read as the file spells them equal those that a second pass encodes', async () => {
  const leaves = [
    ['1', '-7', '9007199254740993', '-9223372036854775808'],
    ['1.50', '0.000000123', '-0.0', '12345678.9012345', '100'],
    ['40.712775897312345', '0.1'],
    ['0.100000000000000007', '2'],
    ['1e+300', '5e-324', '2.5', '1E3', '-0.0'],
    ['-0', '1e-5', 'NaN'],
    ['123456789012345678901234567890', '1'],
    ['100000000000000000000000', '0.5'],
    ['true', 'false'],
    ['"é😀`"', '"\\ud83d\\ude00\\u0000\\n\\""', '""', '"null"'],
    ['"\\ud83d"', '"a\tb"'],
    ['1.50', '"x"', '[1.0]'],
    ['{}'],
    ['{"\\ud83d":1}'],
    ['[]'],
    ['{"a":1,"a":2}', '{"A":3}'],
    ['{"b":1.25,"a":[ ]}', '{"a":["x"],"$.c":null}', '{}'],
  ];
  for (const values of leaves) {
    const lines = [...values, 'null'].map((leaf) => `{"id":1,"list":[${leaf}],\r\n"record":{ "x" : ${leaf}\r\n}}`);
    // A trailing comma is not standard, so it calls for the second pass.
    const [direct, encoded] = await Promise.all([
      importLines(...lines, '{"list":[null]}'),
      importLines(...lines, '{"list":[null,]}'),
    ]);
    expect([direct.types, direct.rows]).toEqual([encoded.types, encoded.rows]);
  }
});

test('a nested value that spans many chunks is kept whole', async () => {
  const words = JSON.stringify(Array.from({ length: 80_000 }, (_, index) => `word ${index}`));
  expect((await importLines('{"a":["x"]}', `{"a":${words}}`)).column('a')).toEqual(['["x"]', words]);
});
