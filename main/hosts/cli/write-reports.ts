import type { UploadPlan, UploadResult } from '#shared/features/dataflows.ts';
import type { WriteResult } from '#shared/features/history.ts';
import { countOf } from '#shared/names.ts';
import { tell } from './diagnostics.ts';
import type { Session } from './session.ts';
import { formatFacts } from './table.ts';
import { grouped, printableLines } from './text.ts';

export function reportWrite(session: Session, { writeIndex, inserted, updated, deleted }: WriteResult): Promise<void> {
  const counts = Object.entries({ inserted, updated, deleted }).flatMap(([what, count]) =>
    count > 0 ? [`${grouped(count)} ${what}`] : [],
  );
  return session.output.line(`write ${writeIndex}${counts.length > 0 ? `: ${counts.join(', ')}` : ''}`);
}

export async function reportUpload(session: Session, result: UploadResult): Promise<void> {
  const { dataset, rowCount, attributeCount, inserted, updated, deleted, notes } = result;
  for (const line of notes.flatMap((note) => note.split('\n'))) tell('note', `${dataset}: ${line}`);
  const effect =
    updated + deleted === 0
      ? ''
      : ` (${grouped(inserted)} inserted, ${grouped(updated)} updated, ${grouped(deleted)} deleted)`;
  await session.output.line(
    `${dataset}: ${countOf(rowCount, 'row')}, ${countOf(attributeCount, 'attribute')}${effect}`,
  );
}

export function formatPlan(plan: UploadPlan): string {
  const { absent, handEdits, similarKeys, issues } = plan;
  const some = (count: number, outcome: string, examples: readonly string[]): string | null =>
    count === 0
      ? null
      : `${grouped(count)}${outcome}${examples.length > 0 ? `: ${examples.slice(0, 5).join('; ')}` : ''}`;
  const edits = (count: number, stand: boolean): string | null =>
    some(
      count,
      stand ? ', to keep' : ', to overwrite',
      handEdits.first.filter(({ stands }) => stands === stand).map(({ key, attribute }) => `${attribute} of ${key}`),
    );
  const facts = formatFacts({
    Dataset: `${plan.dataset}${plan.exists ? ` (${plan.mode})` : ' (new)'}`,
    Uploader: plan.uploader,
    Inserted: grouped(plan.inserted),
    Changed: grouped(plan.changed),
    Same: grouped(plan.same),
    Absent: some(
      absent.count,
      `${plan.absentEdits > 0 ? ` with ${countOf(plan.absentEdits, 'hand edit')}` : ''}, to ${plan.absentChoice}`,
      absent.first,
    ),
    'Hand edits':
      [edits(handEdits.overwritten, false), edits(handEdits.count - handEdits.overwritten, true)]
        .filter(Boolean)
        .join('. ') || null,
    'Similar keys': some(
      similarKeys.count,
      '',
      similarKeys.first.map(({ incoming, existing }) => `"${incoming}" and "${existing}"`),
    ),
    Issues: some(issues.count, '', []),
  });
  return (
    facts +
    printableLines([...issues.first.map(({ message }) => message), ...plan.notes].map((line) => `${line}\n`).join(''))
  );
}
