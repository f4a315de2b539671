import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sharedShop } from './shop.ts';

const app = sharedShop();
const page = readFileSync(new URL('../../../docs/language.md', import.meta.url), 'utf8');
const scripts = [
  ...Array.from(page.matchAll(/```colophon\n([^]*?)```/g), ([, script]) => script),
  ...Array.from(page.matchAll(/^\| `([^`]+;)`/gm), ([, statement]) => `USE orders; ${statement}`),
];

test('the page has scripts', () => {
  expect(scripts.length).toBeGreaterThan(35);
});

test.each(scripts)('%s', async (script) => {
  expect((await app.page(script)).columns).not.toEqual([]);
});
