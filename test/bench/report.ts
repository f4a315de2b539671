export type Timing = { seconds: number; megabytes?: number };

const time = (seconds: number) => (seconds < 1 ? `${(seconds * 1000).toFixed(0)} ms` : `${seconds.toFixed(2)} s`);
const cell = (timing?: Timing) =>
  timing ? time(timing.seconds) + (timing.megabytes ? `, ${Math.round(timing.megabytes)} MB` : '') : '';

export function heading(title: string, ours = 'Colophon', theirs = 'DuckDB by hand') {
  console.log(`\n### ${title}\n\n| Work | ${ours} | ${theirs} | Speed |\n| --- | --- | --- | --- |`);
}

/** The speed is the baseline's time over ours, so more than 1 is faster. */
export function row(work: string, ours: Timing, baseline?: Timing) {
  console.log(
    `| ${work} | ${cell(ours)} | ${cell(baseline)} | ${baseline ? `${(baseline.seconds / ours.seconds).toFixed(2)}x` : ''} |`,
  );
}

export function fact(work: string, text: string) {
  console.log(`| ${work} | ${text} | | |`);
}
