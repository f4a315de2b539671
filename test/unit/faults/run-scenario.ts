import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { Workspace } from '#main/store/workspace/workspace.ts';
import type { Client } from '#shared/client.ts';
import { stateOf, withApp } from './state.ts';
import { scenarios, type Step, type ScenarioName } from './scenarios.ts';
import { removeFolder } from '#test/support/remove-folder.ts';

/** The folders in which one scenario runs. */
export type Place = { folder: string; workspace: string; out: string; steps: Step[] };

export const inputOf = async (client: Client, [, input]: Step) => (typeof input === 'function' ? input(client) : input);

/** A scenario's source files, and folders to run it in. All are removed when the test ends. */
export function scenarioRunner(name: ScenarioName) {
  const root = mkdtempSync(join(tmpdir(), 'colophon-faults-'));
  onTestFinished(() => removeFolder(root));

  function file(fileName: string, text: string) {
    const path = join(root, fileName);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    return { path };
  }

  /** Takes the place of the last one. */
  async function newPlace(): Promise<Place> {
    const folder = join(root, 'place');
    rmSync(folder, { recursive: true, force: true });
    const [workspace, out] = [join(folder, 'workspace'), join(folder, 'out')];
    mkdirSync(out, { recursive: true });
    await scenarios[name].prepare?.(workspace);
    return { folder, workspace, out, steps: scenarios[name].steps(file, out) };
  }

  /** The states around each step, and how long it takes, when nothing goes wrong. */
  async function undisturbed() {
    const place = await newPlace();
    return withApp(place.workspace, async (app) => {
      const expected = [];
      let before = await stateOf(app, place);
      for (const step of place.steps) {
        const input = await inputOf(app, step);
        const halfway = step[2] === 'twice' ? await afterFirstSave(place, step[0], input) : undefined;
        const start = performance.now();
        await app.call(step[0], input);
        const duration = performance.now() - start;
        const after = await stateOf(app, place);
        expect(after, step[0]).not.toEqual(before);
        expected.push({ before, halfway, after, duration });
        before = after;
      }
      return expected;
    });
  }

  return { newPlace, undisturbed };
}

/** The state that a command leaves in a copy of the workspace when its second save fails. */
export async function afterFirstSave(place: Place, name, input) {
  const copy = join(place.folder, 'copy');
  cpSync(place.workspace, copy, { recursive: true, filter: (path) => path !== join(place.workspace, 'tmp') });
  const { write } = Workspace.prototype;
  let saves = 0;
  const spy = vi.spyOn(Workspace.prototype, 'write').mockImplementation(function (...args) {
    return this.folder === copy && ++saves > 1 ? Promise.reject(new Error('stopped')) : write.apply(this, args);
  });
  try {
    return await withApp(copy, async (app) => {
      await expect(app.call(name, input), name).rejects.toThrow('stopped');
      return stateOf(app, place);
    });
  } finally {
    spy.mockRestore();
    rmSync(copy, { recursive: true });
  }
}
