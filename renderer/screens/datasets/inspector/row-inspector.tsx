import { MousePointerClick } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { useIdLinks, writeRoute } from '#renderer/components/history/use-id-links.ts';
import { byline, Value } from '#renderer/components/history/write-text.tsx';
import { SourceSummary } from '#renderer/components/source-records/source-records.tsx';
import { href } from '#renderer/navigation/route.ts';
import { EmptyState, Loaded } from '#renderer/ui/feedback.tsx';
import { formatCount, formatTime, memberPerLine } from '#renderer/ui/format.ts';
import { Drawer } from '#renderer/ui/layout.tsx';
import { useDebounced } from '#renderer/ui/use-debounced.ts';
import { originLabels, type CellOrigin, type RowDetail, type WriteEntry } from '#shared/features/history.ts';
import { hiddenColumns, type HiddenName } from '#shared/language/hidden-columns.ts';
import { fileNameOf } from '#shared/names.ts';
import type { CellAddress } from '#shared/view.ts';
import styles from './inspector.module.css';

/** A held arrow key should not start a query for every row that it passes. */
const FOLLOW_DELAY = 60;

const PROVENANCE: readonly HiddenName[] = [
  '_source_uri',
  '_source_sheet',
  '_source_row',
  '_date_created',
  '_date_modified',
  '_user_id',
  '_job_id',
  '_dataflow_id',
  '_uploader_id',
  '_write_index',
  '_internal_id',
];

type RowInspectorProps = Readonly<{
  dataset: string;
  writeIndex: number;
  /** Whether it is a project's output. */
  isDerived: boolean;
  rowKey: string | undefined;
  /** The active cell's column. */
  column: string | undefined;
  onClose: () => void;
}>;

export function RowInspector({
  dataset,
  writeIndex,
  isDerived,
  rowKey,
  column,
  onClose,
}: RowInspectorProps): ReactNode {
  // Together, because the last row may not exist as of the next write.
  const [key = '', write] = useDebounced(`${rowKey ?? ''} ${writeIndex}`, FOLLOW_DELAY).split(' ');
  const row = useCommand(
    'rows.inspect',
    { dataset, row: { key }, writeIndex: Number(write) },
    { enabled: key !== '', live: true },
  );
  const view = { source: { kind: 'dataset', dataset, writeIndex: Number(write) } } as const;
  return (
    <Drawer title="Row inspector" onClose={onClose}>
      {key === '' ? (
        <EmptyState icon={MousePointerClick} title="Select a cell" text="See where its value and its row came from." />
      ) : (
        <Loaded query={row}>
          {(detail) => (
            <div className={styles.inspector} aria-busy={detail.rowKey !== rowKey}>
              <Cells
                key={column}
                cells={detail.cells}
                column={column}
                row={isDerived ? { view, row: { key } } : null}
              />
              <Provenance dataset={dataset} metadata={detail.metadata} />
              <Versions detail={detail} />
              <RawRecord json={detail.metadata._raw_source_json} isWithheld={detail.isRawWithheld ?? false} />
            </div>
          )}
        </Loaded>
      )}
    </Drawer>
  );
}

function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <details open>
      <summary>{title}</summary>
      <section aria-label={title}>{children}</section>
    </details>
  );
}

function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <dt title={name}>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

function WriteLink({ write }: { write: WriteEntry }): ReactNode {
  return (
    <a href={href(writeRoute(write))}>
      {write.writeIndex} · {write.summary}
    </a>
  );
}

type CellsProps = Readonly<{
  cells: RowDetail['cells'];
  column: string | undefined;
  /** Given where a script made the row from other records. */
  row: CellAddress | null;
}>;

function Cells({ cells, column, row }: CellsProps): ReactNode {
  const [asked, setAsked] = useState(column);
  const chosen = cells.find(({ attribute }) => attribute === asked) ?? cells[0];
  const list = useRef<HTMLDivElement>(null);
  // Only the list scrolls. `scrollIntoView` would move the drawer too.
  useEffect(() => {
    const pressed = list.current?.querySelector<HTMLElement>('[aria-pressed=true]');
    if (pressed) list.current?.scrollTo({ top: pressed.offsetTop - list.current.clientHeight / 2 });
  }, []);
  return (
    <>
      {chosen && (
        <Section title="Where did this value come from?">
          <dl className={styles.origin}>
            <Fact name={chosen.attribute}>
              <b>
                <Value text={chosen.value} />
              </b>
            </Fact>
            <Origin origin={chosen.origin} />
          </dl>
        </Section>
      )}
      {chosen && row && (
        <Section title="Source records">
          <SourceSummary cell={{ ...row, column: chosen.attribute }} />
        </Section>
      )}
      <Section title="Values">
        <div ref={list} className={styles.values}>
          {cells.map(({ attribute, value }) => (
            <button
              key={attribute}
              type="button"
              title="Where did this value come from?"
              aria-pressed={attribute === chosen?.attribute}
              onClick={() => setAsked(attribute)}
            >
              <span title={attribute}>{attribute}</span>
              <Value text={value} />
            </button>
          ))}
        </div>
      </Section>
    </>
  );
}

function Origin({ origin: { kind, write, source, raw } }: { origin: CellOrigin }): ReactNode {
  const label = originLabels[kind];
  if (kind === 'none' || kind === 'erased') return <Fact name="From">{label}</Fact>;
  return (
    <>
      <Fact name="Write">
        <WriteLink write={write} />
      </Fact>
      <Fact name={kind === 'correction' ? 'Corrected by' : 'By'}>{write.user}</Fact>
      <Fact name="When">{formatTime(write.at)}</Fact>
      {source ? (
        <Fact name={kind === 'computed' ? 'Row from' : 'From'}>
          <span title={source.uri}>{fileNameOf(source.uri)}</span>, record {formatCount(source.record)}
        </Fact>
      ) : (
        label && <Fact name="From">{label}</Fact>
      )}
      {(kind === 'file' || kind === 'correction') && (
        <Fact name="Raw value">
          <code>
            <Value text={raw} />
          </code>
        </Fact>
      )}
    </>
  );
}

function Provenance({ dataset, metadata }: { dataset: string; metadata: RowDetail['metadata'] }): ReactNode {
  const job = metadata._job_id;
  const linkOf = useIdLinks(job === null ? [] : [job], { dataset });
  function show(field: HiddenName): ReactNode {
    const value = metadata[field];
    const link = linkOf(field, value);
    if (link)
      return (
        <a href={href(link.route)} title={`ID ${value}`}>
          {link.name}
        </a>
      );
    if (value === null) return <Value text={null} />;
    if (hiddenColumns[field].type.kind === 'timestamp') return <time title={value}>{formatTime(value)}</time>;
    return field === '_source_uri' ? <span title={value}>{fileNameOf(value)}</span> : value;
  }
  return (
    <Section title="Provenance">
      <dl>
        {PROVENANCE.filter((field) => field !== '_source_sheet' || metadata[field] !== null).map((field) => (
          <Fact key={field} name={hiddenColumns[field].label}>
            {show(field)}
          </Fact>
        ))}
      </dl>
    </Section>
  );
}

function Versions({ detail: { versions, cells } }: { detail: RowDetail }): ReactNode {
  return (
    <Section title="Versions">
      <ul className={styles.versions}>
        {versions.map(({ write, values, changed }, index) => {
          const before = versions[index + 1]?.values;
          return (
            <li key={write.writeIndex}>
              <WriteLink write={write} />
              <p className={styles.quiet}>{byline(write)}</p>
              {values === null && <p>The row was deleted.</p>}
              {values && !before && (
                <p>{index === versions.length - 1 ? 'The earliest version kept.' : 'The row came back.'}</p>
              )}
              {values && before && changed.length === 0 && <p>Written again with the same values.</p>}
              {values && before && (
                <dl>
                  {cells.map(
                    ({ attribute }, position) =>
                      changed.includes(attribute) && (
                        <Fact key={attribute} name={attribute}>
                          <del>
                            <Value text={before[position] ?? null} />
                          </del>{' '}
                          → <Value text={values[position] ?? null} />
                        </Fact>
                      ),
                  )}
                </dl>
              )}
            </li>
          );
        })}
      </ul>
    </Section>
  );
}

function RawRecord({ json, isWithheld }: { json: string | null; isWithheld: boolean }): ReactNode {
  return (
    <Section title="Raw source record">
      {json === null ? (
        <p className={styles.quiet}>
          {isWithheld ? 'Withheld: it holds columns above your clearance.' : 'None is kept for this row.'}
        </p>
      ) : (
        <code className={styles.raw}>{memberPerLine(json)}</code>
      )}
    </Section>
  );
}
