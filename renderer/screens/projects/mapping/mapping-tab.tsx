import { useQuery } from '@tanstack/react-query';
import { ArrowRight, SearchX } from 'lucide-react';
import { useRef, useState, type ReactNode } from 'react';
import { WORKSPACE_KEY } from '#renderer/api/connection.ts';
import { readRows } from '#renderer/api/read-rows.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { LevelBadge, useUsesLevels } from '#renderer/components/privacy-levels/level-badge.tsx';
import { EmptyState } from '#renderer/ui/feedback.tsx';
import { choicesOf, SearchInput, Select } from '#renderer/ui/fields.tsx';
import { containsText, formatCount, plural } from '#renderer/ui/format.ts';
import { StatusBar, Toolbar, WithDrawer } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import { Heading, List, useListWindow, WindowedRows } from '#renderer/ui/list.tsx';
import { typeIcons } from '#renderer/ui/type-icon.ts';
import { typeName } from '#shared/data-type.ts';
import type { Mapping, ProjectDetail } from '#shared/model.ts';
import type { View } from '#shared/view.ts';
import { canChange } from '../can-change.ts';
import styles from '../projects.module.css';
import { Suggestions, SuggestionStatus } from './suggestions.tsx';
import { UnifiedAttributes } from './unified-attributes.tsx';
import { UnifiedPicker } from './unified-picker.tsx';

const SAMPLE_ROWS = 30;
const SAMPLE_VALUES = 5;

export function MappingTab({ project }: { project: ProjectDetail }): ReactNode {
  const [search, setSearch] = useState('');
  const [input, setInput] = useState<string | null>(null);
  const shown = project.mappings.filter(
    ({ dataset, attribute, unified }) =>
      (input === null || dataset === input) && (containsText(attribute, search) || containsText(unified ?? '', search)),
  );
  const unmapped = project.mappings.filter(({ unified }) => unified === null).length;
  return (
    <WithDrawer drawer={<UnifiedAttributes project={project} search={search} />}>
      {canChange(project) && <Suggestions project={project} />}
      <Toolbar>
        <SearchInput label="Search attributes" value={search} onChange={setSearch} />
        <Select
          aria-label="Input dataset"
          value={input}
          choices={[{ value: null, label: 'All inputs' }, ...choicesOf(project.inputs)]}
          onChange={setInput}
        />
      </Toolbar>
      {shown.length > 0 ? (
        <MappingList project={project} mappings={shown} />
      ) : (
        <EmptyState icon={SearchX} title="No attributes match" />
      )}
      <StatusBar>
        <span>{plural(project.mappings.length, 'input attribute')}</span>
        {unmapped > 0 && <span>{formatCount(unmapped)} not mapped</span>}
        {canChange(project) && <SuggestionStatus project={project.name} />}
      </StatusBar>
    </WithDrawer>
  );
}

function MappingList({ project, mappings }: { project: ProjectDetail; mappings: readonly Mapping[] }): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  const usesLevels = useUsesLevels();
  const levels = useCommand('privacy.attributes', { datasets: [...project.inputs] }).data;
  const window = useListWindow(element, mappings.length);
  return (
    <List
      ref={element}
      label="Mappings"
      columns="minmax(0, 1.1fr) minmax(0, 1fr) minmax(190px, 0.9fr)"
      aria-rowcount={mappings.length + 1}
      head={
        <>
          <Heading>Input attribute</Heading>
          <Heading>Sample values</Heading>
          <Heading>Unified attribute</Heading>
        </>
      }
    >
      <WindowedRows window={window} items={mappings}>
        {(mapping, index) => {
          const { dataset, attribute, type } = mapping;
          const level = levels?.find((one) => one.dataset === dataset && one.attribute === attribute)?.level;
          const Icon = typeIcons[type.kind];
          return (
            <div key={JSON.stringify([dataset, attribute])} role="row" className={list.row} aria-rowindex={index + 2}>
              <div role="cell" className={list.inline} title={`${attribute} (${typeName(type)}) in ${dataset}`}>
                <Icon />
                <span className={styles.attribute}>
                  <span className={list.text}>{attribute}</span>
                  <small className={list.quiet}>{dataset}</small>
                </span>
                {level && usesLevels && <LevelBadge level={level} />}
              </div>
              <Samples dataset={dataset} attribute={attribute} />
              <div role="cell" className={styles.target}>
                <ArrowRight />
                <UnifiedPicker project={project} mapping={mapping} />
              </div>
            </div>
          );
        }}
      </WindowedRows>
    </List>
  );
}

function Samples({ dataset, attribute }: { dataset: string; attribute: string }): ReactNode {
  const source = { kind: 'dataset', dataset } as const;
  // One read serves all of an input's attributes. Only one that starts with nulls needs a search of its own.
  const head = useSamples({ source }, attribute, true);
  const filters = [{ column: attribute, operator: 'is-not-null' as const }];
  const later = useSamples({ source, filters, columns: [attribute] }, attribute, head === '');
  const text = head || later;
  return (
    <div role="cell" className={list.quiet} title={text}>
      {text === '' ? <i>None found</i> : text}
    </div>
  );
}

/** Undefined until the rows have been read. */
function useSamples(view: View, attribute: string, enabled: boolean): string | undefined {
  const { data: rows } = useQuery({
    queryKey: [WORKSPACE_KEY, 'samples', view],
    queryFn: ({ signal }) => readRows(view, 0, SAMPLE_ROWS, signal),
    enabled,
  });
  const values = Array.from({ length: rows?.length ?? 0 }, (_, row) => rows?.cell(row, attribute)?.slice(0, 80));
  return rows && [...new Set(values)].filter(Boolean).slice(0, SAMPLE_VALUES).join(' · ');
}
