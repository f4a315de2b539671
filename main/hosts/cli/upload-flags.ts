import { InvalidArgumentError, Option, type Command } from 'commander';
import type { ColumnMapping, UploadPlan, UploadRequest, UploadResult } from '#shared/features/dataflows.ts';
import { countOf } from '#shared/names.ts';
import { repeated } from './arguments.ts';
import { tell } from './diagnostics.ts';
import type { Session } from './session.ts';
import { formatFacts } from './table.ts';
import { grouped, printableLines } from './text.ts';

export type UpsertFlags = Pick<UploadRequest, 'absent' | 'handEdits'>;
export type MappingFlags = Readonly<{ map?: ColumnMapping[]; formula?: ColumnMapping[]; ignore?: string[] }>;

export const skipInvalidOption = (): Option =>
  new Option('--skip-invalid', 'leave out records that have issues, instead of stopping');

export function withUpsertFlags(command: Command): Command {
  return command
    .addOption(
      new Option('--absent <choice>', 'what an upsert does with rows that it is not given').choices(['keep', 'delete']),
    )
    .addOption(
      new Option('--hand-edits <choice>', 'what to do with cells that were edited by hand').choices([
        'overwrite',
        'keep',
      ]),
    );
}

export function withMappingFlags(command: Command): Command {
  const column = (text: string): ColumnMapping => {
    const [attribute, source] = parseAssignment(text);
    return { attribute, column: source };
  };
  const formula = (text: string): ColumnMapping => {
    const [attribute, source] = parseAssignment(text);
    return { attribute, formula: source };
  };
  return command
    .option('--map <attribute=column>', 'fill an attribute from a column; repeat for several', repeated(column))
    .option(
      '--formula <attribute=expression>',
      "fill an attribute from the file's columns; repeat for several",
      repeated(formula),
    )
    .option('--ignore <column>', 'keep a column only in the raw source record; repeat for several', repeated(String));
}

export function mappingOf({ map, formula, ignore }: MappingFlags): Pick<UploadRequest, 'mapping' | 'ignore'> {
  return { mapping: map || formula ? [...(map ?? []), ...(formula ?? [])] : undefined, ignore };
}

/** Splits at the first equals sign, so the value may hold more. In the name, write one as `\=`. */
export function parseAssignment(text: string): [name: string, value: string] {
  const split = text.search(/(?<!\\)=/);
  if (split <= 0) throw new InvalidArgumentError('Expected NAME=VALUE.');
  return [text.slice(0, split).replaceAll('\\=', '='), text.slice(split + 1)];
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
  const facts = formatFacts({
    Dataset: `${plan.dataset}${plan.exists ? ` (${plan.mode})` : ' (new)'}`,
    Uploader: plan.uploader,
    Inserted: grouped(plan.inserted),
    Changed: grouped(plan.changed),
    Same: grouped(plan.same),
    Absent: some(absent.count, `, to ${plan.absentChoice}`, absent.first),
    'Hand edits': some(
      handEdits.count,
      `, to ${plan.handEditChoice}`,
      handEdits.first.map(({ key, attribute }) => `${attribute} of ${key}`),
    ),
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
