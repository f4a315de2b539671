import { afterAll, expect, test } from 'vitest';
import { testApp } from '#test/support/test-app.ts';

const app = testApp(afterAll);
const read = (text, rest = {}) =>
  app.call('taxonomy.read', { file: { path: app.file('taxonomy.csv', text) }, ...rest });

const LEAVES = 'Office,Paper\nOffice,Pens\nTravel,Café\nTravel,Rail\n';
const PATHS = ['Office', 'Office > Paper', 'Office > Pens', 'Travel', 'Travel > Café', 'Travel > Rail'];

test.each([
  ['a row for each leaf', LEAVES],
  ['a row for each category', 'Office\nOffice,Paper\nOffice,Pens\nTravel\nTravel,Café\nTravel,Rail'],
  ['a header', `Tier 1,Tier 2\n${LEAVES}`],
  ['a header in other words', `Bereich,Warengruppe\n${LEAVES}`],
  ['a title above the header', `Spend taxonomy 2025,\n\nCategory,Sub-category\n${LEAVES}`],
  ['remarks that outnumber the rows', `${'Exported by Finance\n'.repeat(4)}\nLevel 1,Level 2\n${LEAVES}`],
  ['tiers out of order, and another column', `L2,L1,Owner\n${LEAVES.replace(/(.+),(.+)/g, '$2,$1,Ann')}`],
  ['a code fence', `\`\`\`csv\n${LEAVES}\`\`\`\n`],
  ['comments and no header', `# Exported 2025\n# By Finance\n${LEAVES}`],
  ['an outline', 'Office,\n,Paper\n,Pens\nTravel,Café\n,Rail\n'],
  ['one column of paths', '# Version 3\nOffice > Paper\nOffice > Pens\nTravel > Café\nTravel > Rail\n'],
  ['codes and descriptions', `Code,Level 1,Level 2,Description\n${LEAVES.replace(/.+/g, 'X1,$&,Some words')}`],
  ['numbered rows', '1,Office,Paper\n2,Office,Pens\n3,Travel,Café\n4,Travel,Rail\n'],
  ['repeats in another case', `${LEAVES} office ,PAPER\n`],
  ['semicolons in Windows-1252', Buffer.from(LEAVES.replaceAll(',', ';').replaceAll('\n', '\r\n'), 'latin1')],
])('a taxonomy with %s', async (_, text) => {
  expect((await read(text)).paths).toEqual(PATHS);
});

test('one tier keeps its first row, and codes their spelling, unless the user says otherwise', async () => {
  expect((await read('01\n02\n')).paths).toEqual(['01', '02']);
  expect((await read('Food, drink\nPaper\nPens\nTravel, rail\n')).paths).toEqual([
    'Food, drink',
    'Paper',
    'Pens',
    'Travel, rail',
  ]);
  expect((await read('category\nPaper\nPens\n')).paths).toEqual(['Paper', 'Pens']);
  expect((await read('category\nPaper\n', { hasHeader: false })).paths).toEqual(['category', 'Paper']);
  expect((await read('Things\nPaper\n', { hasHeader: true })).paths).toEqual(['Paper']);
});

test.each(['', '"'])('a list of paths keeps its commas, between %j', async (quote) => {
  const paths = ['Food, drink', 'Food, drink > Tea', 'Food, drink > Oil, salt', 'Paper'];
  expect((await read(paths.map((path) => `${quote}${path}${quote}\n`).join(''))).paths).toEqual(paths);
});

test.each([
  ['Tier 1,Tier 2\n', 'holds no categories'],
  ['id,parent_id,category\n1,,Office\n2,1,Paper\n', 'links each category to its parent'],
  [`${'a,'.repeat(13)}\n`, 'at most 12 tiers'],
])('%j is refused', async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});
