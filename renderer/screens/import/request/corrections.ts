import type { UploadIssue, UploadRequest } from '#shared/features/dataflows.ts';

/** What the user did about an issue: the values typed in its place, by attribute, or leaving its record out. */
export type Correction = Readonly<{ issue: UploadIssue; values: ReadonlyMap<string, string>; skipped: boolean }>;

export type IssueRow = Correction & Readonly<{ id: string; state: 'open' | 'fixed' | 'skipped' }>;

function idOf({ file, record, attribute }: UploadIssue): string {
  return `${file} ${record} ${attribute}`;
}

export function withCorrection(corrections: readonly Correction[], next: Correction): Correction[] {
  const others = corrections.filter(({ issue }) => idOf(issue) !== idOf(next.issue));
  return next.skipped || next.values.size > 0 ? [...others, next] : others;
}

export function requestOf(corrections: readonly Correction[]): Pick<UploadRequest, 'fixes' | 'skip'> {
  return {
    fixes: corrections.flatMap(({ issue: { file, record }, values }) =>
      Array.from(values, ([attribute, text]) => ({ file, record, attribute, text: text === '' ? null : text })),
    ),
    skip: corrections.filter(({ skipped }) => skipped).map(({ issue: { file, record } }) => ({ file, record })),
  };
}

/** An issue that has been dealt with keeps its place in the list, so that nothing jumps and it can be taken back. */
export function issueRows(open: readonly UploadIssue[], corrections: readonly Correction[]): IssueRow[] {
  const rows = new Map<string, IssueRow>();
  for (const correction of corrections) {
    const id = idOf(correction.issue);
    rows.set(id, { ...correction, id, state: correction.skipped ? 'skipped' : 'fixed' });
  }
  for (const issue of open) {
    const id = idOf(issue);
    const known = rows.get(id);
    if (!known?.skipped) rows.set(id, { id, issue, values: known?.values ?? new Map(), skipped: false, state: 'open' });
  }
  return [...rows.values()].toSorted(
    ({ issue: a }, { issue: b }) => a.file - b.file || a.record - b.record || a.attribute.localeCompare(b.attribute),
  );
}
