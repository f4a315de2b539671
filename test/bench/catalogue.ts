import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openApp } from '#main/app.ts';
import type { Setting } from './data.ts';
import { colophon, median, timed } from './measure.ts';
import { heading, row } from './report.ts';

const ATTRIBUTES = 100;
const WORDS = 'order net amount customer region date code status unit price invoice tax weight city label'.split(' ');

/** `rows` is the number of datasets. A quarter of the attributes have a description, and no two are alike. */
export async function catalogue({ rows, runs, folder }: Setting) {
  heading(`Searching ${rows.toLocaleString('en-US')} datasets of ${ATTRIBUTES} attributes`);
  const workspace = join(folder, 'workspace');
  const word = (number: number) => WORDS[number % WORDS.length];
  const datasets = Array.from({ length: rows }, (_, index) => ({
    dataset: `${word(index)}_${index}.csv`,
    names: Array.from(
      { length: ATTRIBUTES },
      (__, place) => `${word(place)}_${word(index + place * 7)}_${place}_${index % 50}`,
    ),
  }));
  for (const { dataset, names } of datasets)
    writeFileSync(join(folder, dataset), `${names.join()}\n${names.map(() => 'text').join()}\n`);
  await colophon(workspace, 'import', ...datasets.map(({ dataset }) => join(folder, dataset)));

  const app = openApp(workspace);
  const properties = datasets.flatMap(({ dataset, names }, index) => [
    { dataset, attribute: null, key: 'owner', value: `team ${index % 20}` },
    { dataset, attribute: null, key: 'privacy', value: `P${1 + (index % 4)}` },
    ...names.slice(0, ATTRIBUTES / 4).map((attribute, place) => {
      const value = `The ${word(index)} ${word(place)} as it was reported in survey ${index}-${place}`;
      return { dataset, attribute, key: 'description', value };
    }),
  ]);
  await app.call('property.setMany', { properties });
  const search = (text: string) => timed(() => app.call('search.run', { text, attributeLimit: 5 }));
  const afterChange = async (run: number) => {
    await app.call('dataset.setTags', { dataset: datasets[0].dataset, tags: [`run ${run}`] });
    return search('amount');
  };
  row('The first search after a change, which builds the index', await median(runs, afterChange));
  for (const text of ['amount', 'survey 77 reported', 'owner="team 3" privacy=P4 price', 'nowhere'])
    row(`Then \`${text}\``, await median(9, () => search(text)));
  for (const format of ['html', 'xlsx']) {
    const path = join(folder, `dictionary.${format}`);
    row(`The dictionary as ${format}, once`, await timed(() => app.call('dictionary.write', { path })));
  }
  await app.close();
  row('`search`, as a whole process', await median(runs, () => colophon(workspace, 'search', 'survey 77-3')));
}
