import { Option, type Command } from 'commander';
import { handEditChoice, type ColumnMapping, type UploadRequest } from '#shared/features/dataflows.ts';
import { parseAssignment, repeated } from './arguments.ts';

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
      new Option(
        '--hand-edits <choice>',
        'what to do with cells that were edited by hand; by default merge, which keeps each until a file changes that cell',
      ).choices(handEditChoice.options),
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
