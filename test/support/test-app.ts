import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { tableFromIPC } from 'apache-arrow';
import { onTestFinished } from 'vitest';
import { openApp } from '#main/app.ts';
import { removeFolder } from '#test/support/remove-folder.ts';

/** The real app on a new workspace, removed when the test ends, or with `afterAll` when the file's tests do. */
export function testApp(onFinished = onTestFinished, settings = {}) {
  const root = mkdtempSync(join(tmpdir(), 'colophon-test-'));
  const folder = join(root, 'workspace');
  let app = openApp(folder, undefined, settings);
  onFinished(async () => {
    await app.close();
    await removeFolder(root);
  });

  const call = (name, input = {}, options = {}) => app.call(name, input, options);
  const viewOf = (source, project) =>
    typeof source === 'string' ? { source: { kind: 'script', script: source, project } } : source;

  const file = (name, text) => {
    writeFileSync(join(root, name), text);
    return join(root, name);
  };

  const print = async (view, format = 'jsonl') => {
    const chunks = [];
    await call('rows.print', { view, format }, { onEvent: (bytes) => void chunks.push(bytes) });
    return Buffer.concat(chunks).toString();
  };

  return {
    root,
    folder,
    call,
    file,
    print,
    settle: () => app.settle(),
    subscribe: (listener) => app.subscribe(listener),
    import: (name, text, { dataset = name, ...request } = {}) =>
      call('import.run', { files: [{ file: { path: file(name, text) }, dataset }], ...request }),
    tag: (dataset, key, value, attribute = null) => call('property.set', { dataset, attribute, key, value }),

    /** The rows of a script or view, as objects. */
    async rows(source, project) {
      const lines = (await print(viewOf(source, project))).split('\n').filter(Boolean);
      return lines.map((line) => JSON.parse(line));
    },

    /** A window of rows as the grid gets them. */
    async page(source, window = {}, project) {
      const page = { columns: [], rows: [] };
      const onEvent = (event) => {
        if (event.kind === 'columns') page.columns = event.columns;
        else for (const row of tableFromIPC(event.bytes)) page.rows.push(row.toArray());
      };
      await call('rows.read', { view: viewOf(source, project), ...window }, { onEvent });
      return page;
    },

    /** Each problem as the underlined text, the message and the hint. */
    async problems(script, project) {
      const { problems } = await call('script.check', { source: { kind: 'script', script, project } });
      return problems.map(({ span, message, hint }) => [script.slice(span.from, span.to), message, hint]);
    },

    async findings(script, project) {
      const findings = await call('script.findings', { source: { kind: 'script', script, project } });
      return findings.map(({ message }) => message);
    },

    async run(project, script) {
      await call('project.saveScript', { project, script });
      return call('project.run', { project });
    },

    async reopen(user, otherSettings = settings) {
      settings = otherSettings;
      await app.close();
      app = openApp(folder, user, settings);
    },
  };
}

export const pick = (rows, ...names) =>
  rows.map((row) => (names.length === 1 ? row[names[0]] : names.map((name) => row[name])));
