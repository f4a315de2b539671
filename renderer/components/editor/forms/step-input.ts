import { createContext, use, useMemo } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import type { DataType } from '#shared/data-type.ts';
import { hiddenColumns, hiddenNames, isSystemAttribute } from '#shared/language/hidden-columns.ts';
import type { StepColumn } from '#shared/steps/kind.ts';
import { columnTerm } from '#shared/steps/terms.ts';
import type { ScriptColumn, ScriptSource } from '#shared/view.ts';

export type InputColumn = StepColumn &
  Readonly<{
    /** The alias of the joined table that it is read through. */
    table: string | null;
    /** For row metadata, its label. */
    metadata: string | undefined;
  }>;

/** The rows that a step reads. */
export type StepInput = Readonly<{
  source: ScriptSource;
  /** Every way to name a column, as a formula may. */
  readable: readonly ScriptColumn[];
  columns: readonly InputColumn[];
  typeOf: (term: string) => DataType | undefined;
}>;

export type FieldsProps<Values> = Readonly<{ values: Values; change: (change: Partial<Values>) => void }>;

export const StepInputContext = createContext<StepInput | null>(null);

export function useInput(): StepInput {
  const input = use(StepInputContext);
  if (!input) throw new Error('A step’s fields need the rows that it reads.');
  return input;
}

/** The source with more statements after its own. */
export function continued(source: ScriptSource, statements: string): ScriptSource {
  return { ...source, script: `${source.script}\n${statements}` };
}

export function inputColumns(readable: readonly ScriptColumn[]): InputColumn[] {
  const columns = readable.flatMap(({ name, qualifier, type, hidden }) => {
    const field = hidden ? hiddenNames.find((one) => one === name.replace(/^_+/, '_')) : undefined;
    if (hidden && !field) return [];
    return {
      term: columnTerm(name, qualifier),
      name,
      type,
      table: qualifier,
      metadata: field && hiddenColumns[field].label,
    };
  });
  const place = ({ name, metadata }: InputColumn): number => (metadata ? 2 : Number(isSystemAttribute(name)));
  return columns.sort((a, b) => place(a) - place(b));
}

/** A joined table's attributes are among the rows' own columns already. */
export function isOffered({ table, metadata }: InputColumn): boolean {
  return table === null || metadata !== undefined;
}

export function useStepInput(source: ScriptSource): StepInput {
  const found = useCommand('script.check', { source }, { live: true }).data?.columns;
  return useMemo(() => {
    const readable = found ?? [];
    const columns = inputColumns(readable);
    const types = new Map(columns.map(({ term, type }) => [term, type]));
    return { source, readable, columns, typeOf: (term) => types.get(term) };
  }, [source, found]);
}
