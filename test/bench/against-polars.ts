import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bigFile, cache, quoted, type Setting } from './data.ts';
import { colophon, duckdb, middle, wholeProcess } from './measure.ts';
import { heading, row, type Timing } from './report.ts';

const VERSION = '0.26.1';
const SCRIPT = String.raw`SELECT *, matches('\\d{5}', postal_code) AS is_valid;`;
const POLARS_JOB = String.raw`const [library, source, target] = process.argv.slice(1), pl = require(library);
  const isValid = pl.col('postal_code').str.contains(/^\d{5}$/).alias('is_valid');
  pl.scanCSV(source, { tryParseDates: true }).withColumns(isValid).sinkCSV(target).collect({ streaming: true });`;

/** Polars is 100 MB, so it is kept with the benchmark's data and not among the project's packages. */
function installPolars() {
  const folder = join(cache, `polars-${VERSION}`);
  const library = join(folder, 'node_modules', 'nodejs-polars');
  if (existsSync(library)) return library;
  mkdirSync(folder, { recursive: true });
  // The binary asks for Node 22 though it runs on 20, so npm leaves it out unless it is named.
  const abi = { linux: '-gnu', win32: '-msvc' }[process.platform as string] ?? '';
  const binary = `nodejs-polars-${process.platform}-${process.arch}${abi}`;
  const command = `npm install --prefix . --ignore-scripts nodejs-polars@${VERSION} ${binary}@${VERSION}`;
  execSync(command, { cwd: folder, stdio: 'pipe' });
  return library;
}

const inAll = (timings: Timing[]): Timing => ({
  seconds: timings.reduce((sum, { seconds }) => sum + seconds, 0),
  megabytes: Math.max(...timings.map(({ megabytes = 0 }) => megabytes)),
});

export async function againstPolars({ rows, runs, folder }: Setting) {
  heading(`${rows.toLocaleString('en-US')} rows of CSV, as commands`, 'Colophon', 'Polars');
  const [library, source] = [installPolars(), await bigFile(rows, 'csv')];
  const [workspace, script, ours, theirs] = ['workspace', 'script.txt', 'ours.csv', 'theirs.csv'].map((name) =>
    join(folder, name),
  );
  writeFileSync(script, SCRIPT);
  const rounds = [];
  for (let run = 0; run < runs; run += 1) {
    for (const path of [workspace, ours, theirs]) rmSync(path, { recursive: true, force: true });
    const steps = {
      'Import CSV': await colophon(workspace, 'import', source, '--name', 'big'),
      'Create the project and run it': inAll([
        await colophon(workspace, 'project', 'create', 'p', '--input', 'big'),
        await colophon(workspace, 'project', 'script', 'p', script),
        await colophon(workspace, 'project', 'run', 'p'),
      ]),
      'Export CSV': await colophon(workspace, 'export', 'p_unified_dataset', ours, '--without-system'),
    };
    const query = await colophon(workspace, 'query', `USE big; ${SCRIPT}`, '--output', join(folder, 'queried.csv'));
    rounds.push({ steps, query, polars: await wholeProcess(['-e', POLARS_JOB, library, source, theirs]) });
  }
  await duckdb(`SELECT error('The two exports differ.')
    FROM read_csv(${quoted(ours)}) a POSITIONAL JOIN read_csv(${quoted(theirs)}) b WHERE a IS DISTINCT FROM b`);
  for (const work of Object.keys(rounds[0].steps) as (keyof (typeof rounds)[0]['steps'])[])
    row(work, middle(rounds.map(({ steps }) => steps[work])));
  const totals = rounds.map(({ steps }) => inAll(Object.values(steps)));
  const polars = middle(rounds.map((round) => round.polars));
  row('In all', middle(totals), polars);
  const unstored = rounds.map(({ steps, query }) => inAll([steps['Import CSV'], query]));
  row('Import, then export a query in place of a project', middle(unstored), polars);
}
