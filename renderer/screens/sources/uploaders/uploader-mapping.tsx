import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { IgnoredCard } from '#renderer/screens/import/card.tsx';
import { syntaxProblem } from '#renderer/screens/import/mapping/formula-syntax.ts';
import { AddName, Formula, MappingTable, withNewAttributes } from '#renderer/screens/import/mapping/mapping-table.tsx';
import { columnOf, withFeed, withIgnored, type Mapping } from '#renderer/screens/import/request/mapping.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { Select, TextInput } from '#renderer/ui/fields.tsx';
import type { ColumnMapping, UploaderDefinition } from '#shared/features/dataflows.ts';
import { scriptName } from '#shared/language/tokens.ts';
import type { DatasetDetail } from '#shared/model.ts';
import styles from '../sources.module.css';

type UploaderMappingProps = Readonly<{
  detail: DatasetDetail;
  uploader: UploaderDefinition;
  onChange: (mapping: Mapping) => void;
}>;

/** A mapping with no file at hand, so columns are typed rather than picked. */
export function UploaderMapping({
  detail,
  uploader: { mapping = [], ignore = [] },
  onChange,
}: UploaderMappingProps): ReactNode {
  const decided = { mapping, ignore };
  const fill = (attribute: string, next: ColumnMapping | undefined): void =>
    onChange({ mapping: withFeed(decided, attribute, next).mapping, ignore });

  function cellsOf(attribute: string): [ReactNode, ReactNode] {
    const entry = mapping.find((one) => one.attribute === attribute);
    const column = columnOf(entry);
    const exists = detail.attributes.some(({ name }) => name === attribute);
    const entries = {
      name: undefined,
      column: { attribute, column: attribute },
      formula: { attribute, formula: scriptName(column || attribute) },
    };
    const select = (
      <Select<keyof typeof entries>
        aria-label={`Source of ${attribute}`}
        value={entry ? (column === undefined ? 'formula' : 'column') : 'name'}
        choices={[
          {
            value: 'name',
            label: !exists
              ? 'Nothing'
              : ignore.includes(attribute)
                ? 'Nothing (its column is ignored)'
                : 'The column of its name',
          },
          { value: 'column', label: 'Another column…' },
          { value: 'formula', label: 'A formula…' },
        ]}
        onChange={(kind) => fill(attribute, entries[kind])}
      />
    );
    if (!entry) return [select, null];
    return [
      select,
      'column' in entry ? (
        <TextInput
          key="column"
          aria-label={`Column for ${attribute}`}
          value={entry.column}
          onChange={(typed) => fill(attribute, { attribute, column: typed })}
        />
      ) : (
        <Formula
          key="formula"
          attribute={attribute}
          formula={entry.formula}
          columns={detail.attributes}
          problem={syntaxProblem(entry.formula)}
          onChange={(formula) => fill(attribute, { attribute, formula })}
        />
      ),
    ];
  }

  return (
    <>
      <MappingTable
        attributes={withNewAttributes(
          detail.attributes,
          mapping.map(({ attribute }) => ({ name: attribute })),
        )}
        keyAttributes={detail.key}
        detailLabel="Column or formula"
        cellsOf={cellsOf}
        onAdd={(attribute) => fill(attribute, { attribute, column: attribute })}
      />
      <IgnoredCard>
        {ignore.length > 0 && (
          <ul className={styles.ignored}>
            {ignore.map((column) => (
              <li key={column}>
                {column}
                <IconButton
                  icon={X}
                  label={`Stop ignoring ${column}`}
                  onClick={() => onChange(withIgnored(decided, column, false))}
                />
              </li>
            ))}
          </ul>
        )}
        <AddName
          label="Column to ignore"
          action="Ignore"
          taken={ignore}
          onAdd={(column) => onChange(withIgnored(decided, column, true))}
        />
      </IgnoredCard>
    </>
  );
}
