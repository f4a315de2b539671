import { copyFileSync, cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checksumOf } from '#main/store/workspace/segment-files.ts';
import { Workspace } from '#main/store/workspace/workspace.ts';
import { pick, testApp } from '#test/support/test-app.ts';
import { acceptedScript, chooser, seeded } from '#test/unit/language/random-scripts.ts';
import { files, stockShop } from '#test/unit/language/shop.ts';

const SECRET = { orders: ['customer', 'amount'], 'north.csv': ['qty'], 'south.csv': ['mail'] };
const CHANGED = {
  orders: `id,customer,amount,day,note
1,dee,0.75,2025-01-31,
2,,99.00,2025-02-10,late
3,bob,,2024-12-01,"  "
4,bob,7.00,2025-02-10,n/a
5,a,-1.20,,7
`,
  'north.csv': files['north.csv'].replace(',5,', ',2,').replace(',7,', ',,').replace(',1,', ',2,'),
  'south.csv': files['south.csv'].replace('cy@example.org', '').replace('dee@example.org', '7'),
};

const segments = (app) => readdirSync(join(app.folder, 'segments'));

/** Two workspaces that are the same to the byte, IDs and times included, but for the values of their P4 attributes. */
async function twins() {
  const [one, other, donor] = [testApp(), testApp(), testApp()];
  const fileOf = new Map();
  const importing = one.import;
  one.import = async (name, text) => {
    await importing(name, text);
    fileOf.set(
      name,
      segments(one).find((file) => ![...fileOf.values()].includes(file)),
    );
  };
  await stockShop(one);
  for (const name of Object.keys(files)) await one.tag(name, 'privacy', 'P1');
  for (const [name, attributes] of Object.entries(SECRET))
    for (const attribute of attributes) await one.tag(name, 'privacy', 'P4', attribute);
  await one.reopen();
  cpSync(one.folder, other.folder, { recursive: true });
  const given = [];
  const workspace = new Workspace(other.folder);
  for (const [name, text] of Object.entries(CHANGED)) {
    await donor.import(name, text);
    given.push(segments(donor).find((file) => !given.includes(file)));
    copyFileSync(join(donor.folder, 'segments', given.at(-1)), join(other.folder, 'segments', fileOf.get(name)));
    // Otherwise the swapped segment would be refused as damaged.
    const checksum = await checksumOf(workspace.segmentPath(fileOf.get(name)));
    await workspace.write((catalog) =>
      catalog.run('UPDATE checksums SET checksum = ? WHERE file = ?', checksum, fileOf.get(name)),
    );
  }
  await workspace.close();
  return [one, other];
}

test('changing only P4 values never changes a result that is labelled below P4', async () => {
  const [one, other] = await twins();
  const seen = { open: 0, different: 0 };
  const law = async (random) => {
    const script = await acceptedScript(one, chooser(random), 3);
    // Values decide whether a number overflows, so a script may fail on either side.
    const [a, b] = await Promise.all([one, other].map((app) => app.page(script, {}, 'stock').catch(() => null)));
    a?.columns.forEach(({ name, privacy }, place) => {
      if (b === null) return;
      const [ours, theirs] = [a, b].map(({ rows }) => pick(rows, place));
      if (privacy === 'P4') seen.different += Number(JSON.stringify(ours) !== JSON.stringify(theirs));
      else expect(ours, [script, name, privacy].join('\n')).toEqual(theirs);
      seen.open += Number(privacy !== 'P4');
    });
  };
  const settings = seeded(120);
  await fc.assert(fc.asyncProperty(fc.gen(), law), settings);
  expect(Math.min(seen.open, seen.different)).toBeGreaterThan(settings.numRuns / 2);
}, 600_000);
