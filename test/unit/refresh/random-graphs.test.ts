import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { program, resultOf, startNode } from '#test/support/command-line.ts';
import { testApp } from '#test/support/test-app.ts';
import { randomFrom, SEED } from '#test/unit/faults/random.ts';

const STEPS = [
  () => 'FILTER v % 3 != 0; SELECT k, v;',
  (_, number) => `SELECT k, v + ${number} AS v;`,
  () => 'GROUP max(v) AS v BY k;',
  (other) => `JOIN WITH "${other}" AS o ON k == o.k; GROUP min(v + o.v) AS v BY k;`,
  (other) => `UNION ALL WITH "${other}"; SELECT k, v;`,
];

/** Source files and definitions, which can be changed at random and built in any workspace. */
class World {
  constructor(root, seed) {
    const random = randomFrom(seed);
    this.below = (count) => Math.floor(random() * count);
    this.root = join(root, 'files');
    for (const folder of ['a', 'b']) mkdirSync(join(this.root, folder), { recursive: true });
    for (const name of ['a/0.csv', 'a/1.csv', 'b/0.csv', 'c.csv']) this.write(name);
    this.datasets = ['a', 'b', 'c'];
    this.nodes = Array.from({ length: 5 }, (_, index) => {
      const node = { name: `n${index}`, isProject: this.below(3) > 0, earlier: [...this.datasets] };
      this.datasets.push(node.isProject ? `n${index}_unified_dataset` : `n${index}_rows`);
      return { ...node, input: this.one(node.earlier), script: this.script(node) };
    });
  }

  one = (items) => items[this.below(items.length)];
  script = ({ earlier }) => this.one(STEPS)(this.one(earlier), this.below(9));

  write(name) {
    const rows = Array.from({ length: 4 }, () => `${this.below(3)},${1 + this.below(50)}`);
    writeFileSync(join(this.root, name), `k,v\n0,1\n${rows.join('\n')}\n`);
  }

  save(app, { name, isProject, input, script }, previousName) {
    if (isProject) return app.call('project.saveScript', { project: name, script });
    const pipeline = { name, source: `USE "${input}";`, script, dataset: `${name}_rows`, mode: 'replace' };
    return app.call('pipeline.save', { pipeline, previousName });
  }

  async build(app) {
    await app.call('connection.add', { connection: { name: 'files', root: this.root } });
    for (const component of ['a', 'b'])
      await app.call('component.run', {
        component,
        yaml: `component: {read: {connection: files, local_file: {path: ${component}/}}}`,
      });
    await app.call('import.run', { files: [{ file: { path: join(this.root, 'c.csv') }, dataset: 'c' }], follow: true });
    for (const node of this.nodes) {
      if (node.isProject) await app.call('project.create', { name: node.name, inputs: [node.input] });
      await this.save(app, node);
      await app.call(
        ...(node.isProject ? ['project.run', { project: node.name }] : ['pipeline.run', { pipeline: node.name }]),
      );
    }
  }

  async change(app) {
    const [folder, node] = [this.one(['a', 'b']), this.one(this.nodes)];
    const files = readdirSync(join(this.root, folder));
    await this.one([
      () => this.write(`${folder}/${this.below(4)}.csv`),
      () => files.length > 1 && rmSync(join(this.root, folder, this.one(files))),
      () => this.write('c.csv'),
      () => this.save(app, Object.assign(node, { script: this.script(node) }), node.name),
    ])();
  }

  async contents(app) {
    const rowsOf = (name) => app.rows(`USE "${name}"; SELECT k, v; ORDER BY k, v;`);
    return Object.fromEntries(await Promise.all(this.datasets.map(async (name) => [name, await rowsOf(name)])));
  }

  async rebuilt() {
    const fresh = testApp();
    await this.build(fresh);
    return this.contents(fresh);
  }
}

const due = async (app) => (await app.call('refresh.status')).tasks.filter(({ state }) => state !== 'Up to date');

test.each([SEED, SEED + 1])(
  'after a refresh all is as if built anew, and the status said what would run (seed %i)',
  async (seed) => {
    const app = testApp();
    const world = new World(app.root, seed);
    await world.build(app);
    for (let round = 0; round < 4; round += 1) {
      for (let count = world.below(3); count >= 0; count -= 1) await world.change(app);
      const expected = (await due(app)).map(({ name }) => [name, 'refreshed']);
      const { entries } = await app.call('refresh.run');
      expect(entries.map(({ name, outcome }) => [name, outcome])).toEqual(expected);
      expect(await due(app)).toEqual([]);
      expect(await world.contents(app)).toEqual(await world.rebuilt());
    }
  },
  120_000,
);

test('a refresh that is killed loses nothing, and the next one finishes its work', async () => {
  const app = testApp();
  const world = new World(app.root, SEED + 2);
  await world.build(app);
  for (const name of ['a/0.csv', 'b/0.csv', 'c.csv']) world.write(name);
  let interrupted = 0;
  for (let left = (await due(app)).length; left > 2 && interrupted < 4; left = (await due(app)).length) {
    const child = startNode([program, '-w', app.folder, 'refresh']);
    const ended = resultOf(child);
    // It is killed once it has finished one more task, and so in the middle of the next.
    while ((await due(app)).length >= left) await sleep(5);
    child.kill('SIGKILL');
    await ended;
    interrupted += Number((await due(app)).length > 0);
    expect((await app.call('workspace.check')).problems).toEqual([]);
  }
  await app.call('refresh.run');
  expect(interrupted).toBeGreaterThan(0);
  expect(await world.contents(app)).toEqual(await world.rebuilt());
}, 120_000);
