import fc from 'fast-check';
import { expect, test } from 'vitest';
import { types } from '#shared/data-type.ts';
import { checkScript } from '#shared/language/check/check-script.ts';
import { functions } from '#shared/language/functions/index.ts';
import { keywords, scriptName, scriptString } from '#shared/language/tokens.ts';
import { pick } from '#test/support/test-app.ts';
import { acceptedScript, chooser, randomStatement, seeded } from './random-scripts.ts';
import { sharedShop } from './shop.ts';

const app = sharedShop();

test('no input crashes the parser or the checker, and every problem lies within the script', () => {
  const attributes = Object.entries(types)
    .slice(1)
    .map(([name, type], id) => ({ id, name, type, untyped: false }));
  const dataset = { id: 1, name: 't', attributes, key: [] };
  const schemas = { datasetNames: () => ['t'], dataset: () => dataset, properties: () => [] };
  const columns = attributes.map(({ name, type }) => ({ name, type, qualifier: null }));
  const piece = fc.oneof(
    fc.constantFrom(...keywords, ...pick(functions, 'name'), 'constructor', '__proto__'),
    fc.constantFrom(..."( ) , ; . ... : { } * - == t date 1 1e999 'a' \" ' /* //".split(' ')),
    fc.string({ unit: 'binary', maxLength: 3 }),
  );
  const mangled = fc
    .tuple(fc.gen(), fc.array(fc.tuple(fc.nat(), fc.nat(2), piece), { maxLength: 3 }))
    .map(([random, edits]) => {
      const words = randomStatement(chooser(random), columns, ['t']).split(' ');
      for (const [place, count, word] of edits) words.splice(place % words.length, count, word);
      return words.join(' ');
    });
  fc.assert(
    fc.property(
      fc.oneof(
        mangled,
        mangled,
        fc.array(piece).map((words) => words.join(' ')),
      ),
      (text) => {
        const script = `USE t; ${text}`;
        const { problems } = checkScript(script, schemas, null);
        expect(
          problems.filter(({ span }) => !(span.from >= 0 && span.from <= span.to && span.to <= script.length)),
        ).toEqual([]);
      },
    ),
    seeded(3000),
  );
});

/** What only the data can decide. */
const DATA_FAULTS = /too large for its type|not a valid regular expression|needs a tamr_id of its own/;

test('a script that passes the checker runs, its preview is the start of its run, and each row has its own tamr_id', async () => {
  let finished = 0;
  const settings = seeded(80);
  const law = async (random) => {
    const script = await acceptedScript(app, chooser(random), 4);
    try {
      const preview = await app.page(script, { limit: 5 }, 'stock');
      const { dataset } = await app.run('stock', script);
      const run = await app.page({ source: { kind: 'dataset', dataset } });
      expect(pick(preview.columns, 'name')).toEqual(pick(run.columns, 'name'));
      expect(preview.rows).toEqual(run.rows.slice(0, 5));
      const place = run.columns.findIndex(({ name }) => name === 'tamr_id');
      expect(new Set(run.rows.map((row) => row[place]).filter((id) => id !== null)).size).toBe(run.rows.length);
      finished += 1;
    } catch (error) {
      if (
        !DATA_FAULTS.test(error.message) ||
        /Conversion Error: Could not convert string|Binder/.test(error.cause?.message)
      )
        throw new Error(script, { cause: error });
    }
  };
  await fc.assert(fc.asyncProperty(fc.gen(), law), settings);
  expect(finished).toBeGreaterThan(settings.numRuns * 0.8);
});

test('hostile names and values stay data', async () => {
  const hostile = fc
    .array(
      fc.oneof(
        fc.constantFrom("'", '"', '\\', '\0', '--', '/*', ');', '$1', '%s', '\n', 'item', 'file_row_number'),
        fc.string({ unit: 'grapheme', minLength: 1, maxLength: 2 }),
      ),
      { minLength: 1, maxLength: 4 },
    )
    .map((pieces) => pieces.join(''));
  const law = async (name, text) => {
    const [column, value] = [scriptName(`${name}!`), scriptString(`${text}!`)];
    const filler = Array.from({ length: 50 }, (_, index) => `'f${index}' TO ''`).join();
    const script = `${column}: ROWS ('a' AS ${column}, 'b' AS k), (null AS ${column}, 'b' AS k);
      RECODE ${column} ('a' TO ${value}); RECODE k (${value} TO '', ${filler}, 'b' TO ${value}); FILL ${column} DOWN;
      REPLACE ${value} WITH ${value} IN *; SPLIT k ON ${value} INTO before, after; UNION ALL WITH ${column}; LIMIT 2; MERGE BY k;
      SELECT map(lambda ${column}: ${column}, ${column}) AS ${column}, str_join(${value}, array(k, k)) AS twice, before;`;
    expect(await app.rows(script)).toEqual([{ [`${name}!`]: [`${text}!`], twice: `${text}!`.repeat(3), before: [''] }]);
  };
  await fc.assert(fc.asyncProperty(hostile, hostile, law), seeded(40));
});
