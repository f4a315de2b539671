import { ChevronDown } from 'lucide-react';
import { Fragment, useState, type KeyboardEvent, type ReactNode } from 'react';
import { Menu, MenuItem } from '#renderer/ui/menu.tsx';
import {
  lineOrRow,
  type ReadOptions,
  type ReadSettings,
  type RowRole,
  type SourceRow,
} from '#shared/features/import.ts';
import { asHeader, intoHeader, toggleRow } from './row-choices.ts';
import styles from './source-rows.module.css';

const ROLES: Readonly<Record<RowRole, string>> = {
  record: 'Record',
  header: 'Header',
  title: 'Title',
  descriptions: 'Descriptions',
  units: 'Units',
  decoration: 'Not data',
  blank: 'Blank',
  'repeated header': 'Header again',
  total: 'Total',
  remark: 'Remark',
  'another table': 'Another table',
  skipped: 'Left out',
  'past the end': 'Past the end',
};
/** A record may span a few lines. A longer jump means that rows are not shown. */
const MAX_JUMP = 10;

/** Scrolls past a long preamble, but for its last two rows. */
function showHeader(frame: HTMLElement | null): void {
  const header = frame?.querySelector<HTMLElement>('[data-role=header]');
  if (frame && header) frame.scrollTop = header.offsetTop - 2 * header.offsetHeight;
}

type SourceRowsProps = Readonly<{
  rows: readonly SourceRow[];
  settings: ReadSettings;
  options: ReadOptions;
  onChange: (change: ReadOptions) => void;
}>;

/** The file as it lies, with what each row is taken for. The table is one stop for Tab, and arrows move between its rows. */
export function SourceRows({ rows, settings, options, onChange }: SourceRowsProps): ReactNode {
  const [focused, setFocused] = useState<number>();
  const stop = rows.find(({ line }) => line === focused) ?? rows[0];
  const width = Math.max(1, ...rows.map(({ cells }) => cells.length));
  const unit = lineOrRow(settings.format);
  // These decide what the columns are, so types chosen for the old columns no longer apply.
  const moveHeader = (change: ReadOptions): void => onChange({ ...change, types: undefined });

  function moveOnArrow(event: KeyboardEvent<HTMLElement>): void {
    const { currentTarget, target, key } = event;
    if (
      (key !== 'ArrowDown' && key !== 'ArrowUp') ||
      !(target instanceof HTMLElement) ||
      !currentTarget.contains(target)
    )
      return;
    event.preventDefault();
    event.stopPropagation();
    const column = [...currentTarget.querySelectorAll<HTMLElement>(`${target.localName}:enabled`)];
    column[column.indexOf(target) + (key === 'ArrowDown' ? 1 : -1)]?.focus();
  }

  return (
    <div ref={showHeader} className={styles.frame}>
      <table aria-label="The file as it lies" onKeyDownCapture={moveOnArrow}>
        <tbody>
          {rows.map((row, index) => {
            const { line, role, cells } = row;
            const tabIndex = row === stop ? 0 : -1;
            const joined = intoHeader(rows, line, settings);
            const isLast = options.lastRow === line;
            return (
              <Fragment key={line}>
                {line > (rows[index - 1]?.line ?? line) + MAX_JUMP && (
                  <tr className={styles.jump}>
                    <td colSpan={width + 1}>…</td>
                  </tr>
                )}
                <tr data-role={role} onFocus={() => setFocused(line)}>
                  <th scope="row">
                    <div>
                      <span className={styles.line}>{line}</span>
                      <input
                        type="checkbox"
                        aria-label={`Import ${unit} ${line}`}
                        tabIndex={tabIndex}
                        checked={role === 'record'}
                        disabled={role === 'header'}
                        onChange={() => onChange(toggleRow(row, options))}
                      />
                      <Menu
                        align="start"
                        trigger={
                          <button type="button" tabIndex={tabIndex} aria-label={`${ROLES[role]}, ${unit} ${line}`}>
                            {ROLES[role]} <ChevronDown />
                          </button>
                        }
                      >
                        <MenuItem disabled={role === 'blank'} onSelect={() => moveHeader(asHeader(line, options))}>
                          Use as the header
                        </MenuItem>
                        {joined && <MenuItem onSelect={() => moveHeader(joined)}>Add to the header</MenuItem>}
                        {role === 'header' ? (
                          <MenuItem onSelect={() => moveHeader({ headerRow: 0, headerRows: undefined })}>
                            There is no header
                          </MenuItem>
                        ) : (
                          <MenuItem
                            disabled={line < (settings.headerRow ?? 0)}
                            onSelect={() => onChange({ lastRow: isLast ? undefined : line })}
                          >
                            {isLast ? 'Do not end the table here' : 'End the table here'}
                          </MenuItem>
                        )}
                      </Menu>
                    </div>
                  </th>
                  {Array.from({ length: width }, (_, column) => (
                    <td key={column} title={cells[column] ?? undefined}>
                      {cells[column]}
                    </td>
                  ))}
                </tr>
              </Fragment>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
