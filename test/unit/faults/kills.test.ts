import { existsSync, watch } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { commands } from '#shared/commands.ts';
import { hasEffect } from '#shared/protocol/messages.ts';
import { connectTo, program, serving, startNode } from '#test/support/command-line.ts';
import { IS_LONG, randomFrom, SEED } from './random.ts';
import { leftovers, stateOf, withApp } from './state.ts';
import { scenarios, scenarioNames } from './scenarios.ts';
import { inputOf, scenarioRunner } from './run-scenario.ts';

const KILLS = Number(process.env.COLOPHON_KILLS ?? (IS_LONG ? 1000 : 40));

const stepsOf = (scenario) => scenarios[scenario].steps((path) => ({ path }), 'out');
const allSteps = scenarioNames.flatMap(stepsOf);

test('every command that writes is in a scenario', () => {
  const covered = new Set(allSteps.map(([name]) => name));
  const writing = Object.keys(commands).filter((name) => hasEffect(name) && name !== 'job.cancel');
  expect(writing.filter((name) => !covered.has(name))).toEqual([]);
});

/** Most of a write is preparation, so every other kill is set off by the files of its commit instead of by the clock. */
function arm(kill, { folder, workspace, out }, duration, random) {
  if (random() < 0.5) {
    const timer = setTimeout(() => kill(), random() * duration * 1.5);
    return () => clearTimeout(timer);
  }
  let changes = Math.floor(random() ** 2 * 6);
  const watchers = [folder, workspace, join(workspace, 'segments'), out]
    .filter((path) => existsSync(path))
    .map((path) => watch(path, (_, name) => name !== 'tmp' && changes-- === 0 && kill()));
  return () => watchers.forEach((watcher) => watcher.close());
}

// It does not live long enough to gain from optimised WebAssembly.
const startServer = ({ workspace }) => serving(startNode(['--liftoff-only', program, '-w', workspace, 'serve']));

/** Takes steps from `first` on, the `spared` ones in peace, and ends with the server dead. */
async function runUntilKilled(server, place, { first, spared, expected, random }) {
  let stopped;
  const kill = () => (stopped ??= server.stop('SIGKILL'));
  try {
    const { client } = await connectTo(server.url);
    let next = first;
    for (; next < place.steps.length && !stopped; next += 1) {
      const input = await inputOf(client, place.steps[next]);
      const disarm = next < first + spared ? () => {} : arm(kill, place, expected[next].duration, random);
      const isInFlight = await client
        .call(place.steps[next][0], input)
        .then(
          () => false,
          (error) => (stopped ? true : Promise.reject(error)),
        )
        .finally(disarm);
      if (isInFlight) return { next, isInFlight };
    }
    return { next, isInFlight: false };
  } finally {
    await kill();
  }
}

/** Opens what a kill left. It must pass the check, and the next write must sweep its stray files away. */
async function inspect(place, context) {
  const found = await withApp(place.workspace, async (app) => {
    const state = await stateOf(app, place);
    if (state.isDamaged) return { state, hadStrays: false };
    expect((await app.call('workspace.check', {})).problems, context).toEqual([]);
    const hadStrays = (await leftovers(place)).some((name) => !/^(tmp|colophon-.*)$/.test(name));
    await app.call('property.setMany', { properties: [] });
    return { state, hadStrays };
  });
  if (!found.state.isDamaged) expect(await leftovers(place), context).toEqual([]);
  return found;
}

test.each(scenarioNames)(
  'kills inside writes lose no acknowledged write, and leave no half of one and no stray file: %s',
  { timeout: 60_000 * KILLS },
  async (scenario) => {
    const { newPlace, undisturbed } = scenarioRunner(scenario);
    const expected = await undisturbed();
    const wanted = Math.ceil((KILLS * expected.length) / allSteps.length);
    const random = randomFrom(SEED + scenarioNames.indexOf(scenario) * 7919);
    const outcomes = { before: 0, halfway: 0, after: 0, 'with files to sweep': 0 };
    const killedIn = new Set();
    let [place, first] = [await newPlace(), 0];
    let starting = startServer(place);
    onTestFinished(async () => {
      await (await starting)?.stop('SIGKILL');
    });

    for (let kills = 0; kills < wanted;) {
      // A few kills must be spread over the whole scenario.
      const spared = Math.floor(random() * Math.max(2, expected.length / wanted));
      const { next, isInFlight } = await runUntilKilled(await starting, place, { first, spared, expected, random });
      kills += Number(isInFlight);
      // A server leaves the workspace alone until it is called, so the next one starts while this one's is checked.
      starting = kills < wanted ? startServer(place) : undefined;

      const context = `seed ${SEED}, kill ${kills}, step ${next}`;
      const { state, hadStrays } = await inspect(place, context);
      const possible = isInFlight ? expected[next] : { before: expected[next - 1].after };
      const outcome = ['after', 'halfway'].find((moment) => isDeepStrictEqual(state, possible[moment])) ?? 'before';
      expect(state, context).toEqual(possible[outcome]);
      if (isInFlight) {
        killedIn.add(next);
        outcomes[outcome] += 1;
        outcomes['with files to sweep'] += Number(hadStrays);
      }
      first = next + Number(outcome === 'after');
      if (first === expected.length && kills < wanted) [place, first] = [await newPlace(), 0];
    }
    console.log(`${scenario}: ${wanted} kills in ${killedIn.size} of ${expected.length} steps`, outcomes);
  },
);
