import { useState, type ReactNode } from 'react';
import { choicesOf, Select, type Choice } from '#renderer/ui/fields.tsx';
import type { Failure } from '#shared/errors.ts';
import type { ColumnMapping, UploadPlan } from '#shared/features/dataflows.ts';
import type { ImportPreview } from '#shared/features/import.ts';
import { scriptName } from '#shared/language/tokens.ts';
import styles from '../card.module.css';
import { IgnoredCard } from '../card.tsx';
import { columnOf, ownColumn, withFeed, withIgnored } from '../request/mapping.ts';
import type { Import } from '../request/use-import.ts';
import { Formula, MappingTable, withNewAttributes } from './mapping-table.tsx';

const FORMULA = Symbol('formula');
const SAMPLES = 3;
/** With more columns than this, only the list in use holds them all, since each of as many rows has one. */
const MANY_COLUMNS = 60;

type FileMappingProps = Readonly<{
  draft: Import;
  /** The last that could be made. A mapping may be the very reason why there is none. */
  plan: UploadPlan | undefined;
  failure: Failure | null;
  preview: ImportPreview;
}>;

/** Which column or formula fills which attribute. */
export function FileMapping({ draft, plan, failure, preview }: FileMappingProps): ReactNode {
  const { mapping: decided, detail } = draft;
  const [inUse, setInUse] = useState<string>();
  const columns = [...new Set([...preview.columns.map(({ name }) => name), ...(plan?.columns ?? [])])];
  const matched = (plan?.mapping ?? []).filter(
    (entry) =>
      'column' in entry &&
      !decided.ignore.includes(entry.column) &&
      !decided.mapping.some(({ attribute }) => attribute === entry.attribute),
  );
  const inEffect = [...decided.mapping, ...matched];
  const fill = (attribute: string, next: ColumnMapping | undefined): void =>
    draft.choose(
      withFeed(
        decided,
        attribute,
        next,
        next && 'formula' in next ? undefined : ownColumn(attribute, inEffect, columns),
      ),
    );
  const choices: Choice<string | null | typeof FORMULA>[] = [
    { value: null, label: 'Nothing' },
    { value: FORMULA, label: 'A formula…' },
    ...choicesOf(columns),
  ];

  function cellsOf(attribute: string): [ReactNode, ReactNode] {
    const entry = inEffect.find((one) => one.attribute === attribute);
    const column = columnOf(entry);
    const select = (
      <Select
        aria-label={`Source of ${attribute}`}
        value={entry ? (column ?? FORMULA) : null}
        placeholder={`${column} (not in the file)`}
        choices={
          columns.length <= MANY_COLUMNS || inUse === attribute
            ? choices
            : choices.filter(({ value }) => typeof value !== 'string' || value === column)
        }
        onFocus={() => setInUse(attribute)}
        onPointerDown={() => setInUse(attribute)}
        onChange={(chosen) => {
          if (chosen === FORMULA)
            fill(attribute, { attribute, formula: column === undefined ? 'null' : scriptName(column) });
          else fill(attribute, typeof chosen === 'string' ? { attribute, column: chosen } : undefined);
        }}
      />
    );
    if (!entry || 'column' in entry)
      return [
        select,
        <span key="samples" className={styles.samples}>
          {samplesOf(column, preview)}
        </span>,
      ];
    return [
      select,
      <Formula
        key="formula"
        attribute={attribute}
        formula={entry.formula}
        columns={preview.columns}
        problem={failure?.script?.source === entry.formula ? failure.script.problems[0] : undefined}
        onChange={(formula) => fill(attribute, { attribute, formula })}
      />,
    ];
  }

  return (
    <>
      <MappingTable
        attributes={withNewAttributes(detail?.attributes ?? [], [
          ...(plan?.attributes ?? []),
          ...decided.mapping.map(({ attribute }) => ({ name: attribute })),
        ])}
        keyAttributes={plan?.key ?? draft.key}
        detailLabel="First values, or formula"
        cellsOf={cellsOf}
        onAdd={(attribute) => fill(attribute, { attribute, formula: 'null' })}
      />
      <IgnoredCard>
        <div className={styles.ignored}>
          {columns.map((column) => (
            <label key={column}>
              <input
                type="checkbox"
                aria-label={`Ignore ${column}`}
                checked={decided.ignore.includes(column)}
                onChange={({ target }) => draft.choose(withIgnored(decided, column, target.checked))}
              />
              {column}
            </label>
          ))}
        </div>
      </IgnoredCard>
    </>
  );
}

function samplesOf(column: string | undefined, { columns, rows }: ImportPreview): string {
  const index = columns.findIndex(({ name }) => name === column);
  return [...new Set(rows.flatMap((row) => row[index] ?? []))].slice(0, SAMPLES).join(' · ');
}
