import { readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { program, resultOf, root, startNode } from '#test/support/command-line.ts';
import type { Timing } from './report.ts';

const peakFile = join(tmpdir(), `colophon-bench-peak-${process.pid}`);
const reportPeak = `import { writeFileSync } from 'node:fs'; import { isMainThread } from 'node:worker_threads';
  if (isMainThread) process.on('exit', () => writeFileSync(${JSON.stringify(peakFile)}, String(process.resourceUsage().maxRSS)));`;

/** Node's arguments that make a process leave its peak memory for `lastPeak`. */
export const measured = ['--import', `data:text/javascript,${encodeURIComponent(reportPeak)}`];

export function lastPeak() {
  const megabytes = Number(readFileSync(peakFile, 'utf8')) / 1024;
  rmSync(peakFile);
  return megabytes;
}

export async function timed(work: () => Promise<unknown>): Promise<Timing> {
  const start = performance.now();
  await work();
  return { seconds: (performance.now() - start) / 1000 };
}

/** The longest that the work kept the event loop from anything else. */
export async function longestPause(work: () => Promise<unknown>): Promise<Timing> {
  let [last, longest] = [performance.now(), 0];
  const tick = () => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  };
  const timer = setInterval(tick, 1);
  await work().finally(() => clearInterval(timer));
  tick();
  return { seconds: longest / 1000 };
}

export function middle(timings: Timing[]) {
  return timings.toSorted((a, b) => a.seconds - b.seconds)[Math.floor(timings.length / 2)];
}

export const slowest = (timings: Timing[]): Timing => ({ seconds: Math.max(...timings.map(({ seconds }) => seconds)) });

export async function median(runs: number, measure: (run: number) => Promise<Timing>) {
  const timings: Timing[] = [];
  for (let run = 0; run < runs; run += 1) timings.push(await measure(run));
  return middle(timings);
}

/** Takes turns, so that whatever else the machine does falls on both alike. */
export async function compare(
  runs: number,
  ours: (run: number) => Promise<Timing>,
  theirs: (run: number) => Promise<Timing>,
) {
  const baselines: Timing[] = [];
  const own = await median(runs, async (run) => {
    baselines.push(await theirs(run));
    return ours(run);
  });
  return [own, middle(baselines)] as const;
}

export async function wholeProcess(args: string[]): Promise<Timing> {
  const { seconds } = await timed(async () => {
    const { code, stderr } = await resultOf(startNode([...measured, ...args], { cwd: root }));
    if (code !== 0) throw new Error(stderr);
  });
  return { seconds, megabytes: lastPeak() };
}

export const colophon = (workspace: string, ...args: string[]) => wholeProcess([program, '-w', workspace, ...args]);

/** A Node process that runs the SQL in DuckDB with its default settings, and does nothing else. */
export function duckdb(statements: string) {
  const script = `const { DuckDBInstance } = await import('@duckdb/node-api');
    await (await (await DuckDBInstance.create()).connect()).run(process.argv[1]);`;
  return wholeProcess(['--input-type=module', '-e', script, statements]);
}
