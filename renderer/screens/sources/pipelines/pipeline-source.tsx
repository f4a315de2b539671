import type { ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { choicesOf, SelectField, type Choice } from '#renderer/ui/fields.tsx';
import { scriptName } from '#shared/language/tokens.ts';
import { hasGaps } from '#shared/language/withheld.ts';

type RefreshFirstProps = Readonly<{ value: string | undefined; onChange: (component: string) => void }>;

export function RefreshFirst({ value, onChange }: RefreshFirstProps): ReactNode {
  const components = useCommand('component.list', {}).data ?? [];
  if (components.length === 0 && !value) return null;
  const choices = [{ value: '', label: 'No read component' }, ...choicesOf(components.map(({ name }) => name))];
  return (
    <SelectField
      label="Refresh first"
      value={value ?? ''}
      placeholder={`${value} (deleted)`}
      choices={choices}
      onChange={onChange}
    />
  );
}

export function sourceReading(dataset: string): string {
  return `USE ${scriptName(dataset)};`;
}

type PipelineSourceProps = Readonly<{ source: string; onChange: (source: string) => void }>;

/** A source is always a script. Picking a dataset or a saved query writes that script. */
export function PipelineSource({ source, onChange }: PipelineSourceProps): ReactNode {
  const datasets = useCommand('dataset.list', {}).data ?? [];
  const queries = useCommand('query.list', {}).data?.filter(({ script }) => !hasGaps(script)) ?? [];
  const choices: Choice<string>[] = [
    ...datasets.map(({ name }) => ({ value: sourceReading(name), label: `Dataset: ${name}` })),
    ...queries.map(({ name, script }) => ({
      value: script.replace(/\r\n?/g, '\n').trim(),
      label: `Copy of the query: ${name}`,
    })),
  ];
  return (
    <SelectField
      label="Read from"
      value={source.trim()}
      placeholder="The source script"
      choices={choices}
      onChange={onChange}
    />
  );
}
