// Usage: npm run bench -- [SECTION...] [--rows N]... [--runs N]
import { mkdtempSync, rmSync } from 'node:fs';
import { arch, availableParallelism, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { againstOpenRefine } from './against-open-refine.ts';
import { catalogue } from './catalogue.ts';
import { againstPolars } from './against-polars.ts';
import { categorization } from './categorization.ts';
import { manyDatasets, manyWrites } from './full-workspaces.ts';
import { faults } from './faults.ts';
import { largeGrid } from './grid.ts';
import { manyFiles } from './many-files.ts';
import { livingTables } from './living-tables.ts';
import { longScripts } from './long-scripts.ts';
import { mainJob } from './main-job.ts';
import { manyInputs } from './many-inputs.ts';
import { mastering } from './mastering.ts';
import { matching } from './matching.ts';
import { pictures } from './pictures.ts';
import { enforcement } from './privacy.ts';
import { status } from './status.ts';
import { sourceRecords } from './source-records.ts';
import { dailyAppends, refreshes, reruns } from './reruns.ts';
import { rules } from './rules.ts';
import { scale } from './scale.ts';
import { sharing } from './sharing.ts';
import { longText, nestedValues, otherFiles, wideTable } from './shapes.ts';
import { statements } from './statements.ts';
import { storage } from './storage.ts';
import { inWindow } from './window.ts';

/** Each with the sizes that it runs on by default. */
const sections = {
  job: [mainJob, [1e6, 1e7]],
  openrefine: [againstOpenRefine, [1e6]],
  polars: [againstPolars, [3e6]],
  window: [inWindow, [1e4, 1e7]],
  grid: [largeGrid, [1e7]],
  pictures: [pictures, [1e7]],
  reruns: [reruns, [1e7]],
  refresh: [refreshes, [1e7]],
  daily: [dailyAppends, [1e3]],
  scale: [scale, [1e8]],
  tables: [livingTables, [1e7]],
  files: [manyFiles, [5e5]],
  statements: [statements, [1e7]],
  scripts: [longScripts, [1e5]],
  inputs: [manyInputs, [1e6]],
  privacy: [enforcement, [1e7]],
  sharing: [sharing, [1e6]],
  status: [status, [0]],
  sources: [sourceRecords, [1e7]],
  rules: [rules, [1e7]],
  mastering: [mastering, [5e4, 1e6]],
  matching: [matching, [0]],
  categorization: [categorization, [1e6]],
  wide: [wideTable, [1e4]],
  text: [longText, [1e4]],
  nested: [nestedValues, [3e5]],
  formats: [otherFiles, [2e5]],
  datasets: [manyDatasets, [1e3]],
  catalogue: [catalogue, [1e3]],
  writes: [manyWrites, [1e4]],
  faults: [faults, [1e6]],
  storage: [storage, [1e6]],
} as const;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rows: { type: 'string', multiple: true }, runs: { type: 'string', default: '3' } },
});
const unknown = positionals.find((name) => !(name in sections));
if (unknown) throw new Error(`There is no section "${unknown}". There are: ${Object.keys(sections).join(', ')}.`);

console.log(
  `${availableParallelism()} ${arch()} cores, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}. Medians of ${values.runs} runs or more.`,
);
for (const [name, [section, sizes]] of Object.entries(sections)) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  for (const rows of values.rows?.map(Number) ?? sizes) {
    const folder = mkdtempSync(join(tmpdir(), 'colophon-bench-'));
    try {
      await section({ rows, runs: Number(values.runs), folder });
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }
}
