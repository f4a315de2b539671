import { afterAll, beforeAll } from 'vitest';
import { testApp } from '#test/support/test-app.ts';

export const files = {
  orders: `id,customer,amount,day,note
1,ann,12.50,2025-01-31,
2,bob,3.25,2025-02-10,late
3,ann,100.00,2024-12-01,"  "
4,,0.10,2025-02-10,n/a
5,cy,0.20,,7
`,
  customers: 'name,city,id\nbob,Oslo,10\nann,Łódź,11\nann,Lyon,12\ndee,Bern,13\n',
  'north.csv': 'sku,qty,email,sold\nA1,5,ann@example.org,2025-01-02\nB2,7, BOB@example.org ,2025-01-03\nA1,1,,\n',
  'south.csv': 'sku,qty,mail,sold\nA1,two,cy@example.org,2025-02-01\nC3,4,dee@example.org,2025-02-02\n',
};

/** One workspace for a whole test file. */
export function sharedShop() {
  const app = testApp(afterAll);
  beforeAll(() => stockShop(app));
  return app;
}

/** The project `stock` unites north.csv and south.csv. */
export async function stockShop(app) {
  for (const [name, text] of Object.entries(files)) await app.import(name, text);
  await app.call('project.create', { name: 'stock', inputs: ['north.csv', 'south.csv'] });
  await app.call('project.map', { project: 'stock', dataset: 'south.csv', attribute: 'mail', unified: 'email' });
  await app.tag('north.csv', 'currency', 'NOK');
  await app.tag('north.csv', 'privacy', 'P1');
  await app.tag('north.csv', 'privacy', 'P2', 'email');
  await app.tag('south.csv', 'privacy', 'P3', 'mail');
  await app.tag('south.csv', 'privacy', 'P1', 'sku');
  await app.tag('north.csv', 'type', 'contact', 'email');
}
