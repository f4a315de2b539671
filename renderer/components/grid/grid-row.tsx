import { memo, type CSSProperties, type ReactNode } from 'react';
import { isNamed, type LinkOf } from '#renderer/components/history/use-id-links.ts';
import { href } from '#renderer/navigation/route.ts';
import { formatCount } from '#renderer/ui/format.ts';
import { isNumeric } from '#shared/data-type.ts';
import type { Cell } from './cells/selection.ts';
import styles from './data-grid.module.css';
import type { Slot } from './grid-table.ts';
import { shownText, type RowSet } from './row-set.ts';
import { ROW_HEIGHT } from './scrolling/scroll-geometry.ts';

/** More than the widest column shows. Laying out a whole document in each cell would stall scrolling. */
const MAX_DRAWN_CHARACTERS = 500;

// ARIA counts from 1, and the header row and the row numbers come first.
const ARIA_OFFSET = 2;

/** The cell under an event. A row's number is column -1. */
export function cellAt(target: EventTarget): Cell | null {
  const element = target instanceof Element ? target.closest('[role=gridcell], [role=rowheader]') : null;
  if (!element) return null;
  return {
    row: Number(element.parentElement?.ariaRowIndex) - ARIA_OFFSET,
    column: Number(element.ariaColIndex) - ARIA_OFFSET,
  };
}

export function slotProps(
  { index, left, width, gap, pinned, column }: Slot,
  gutter: number,
): { style: CSSProperties } & Record<string, unknown> {
  return {
    style: pinned ? { left: gutter + left, width } : { marginLeft: gap, width },
    'aria-colindex': index + ARIA_OFFSET,
    'data-pinned': pinned || undefined,
    'data-change': column.change ?? undefined,
  };
}

type GridRowProps = Readonly<{
  row: number;
  cell: RowSet['cell'];
  isRefused?: (row: number, column: string) => boolean;
  linkOf: LinkOf;
  slots: readonly Slot[];
  gutter: number;
  selectedFrom: number;
  selectedTo: number;
  activeColumn: number;
  activeId: string;
}>;

export const GridRow = memo(function GridRow(props: GridRowProps): ReactNode {
  const { row, cell, isRefused, linkOf, slots, gutter, selectedFrom, selectedTo, activeColumn, activeId } = props;
  return (
    <div role="row" className={styles.row} style={{ height: ROW_HEIGHT }} aria-rowindex={row + ARIA_OFFSET}>
      <div role="rowheader" className={styles.number} style={{ width: gutter }} aria-colindex={1}>
        {formatCount(row + 1)}
      </div>
      {slots.map((slot) => {
        const value = cell(row, slot.column.name);
        const text = value && shownText(value.slice(0, MAX_DRAWN_CHARACTERS), slot.column.type);
        const link = linkOf(slot.column.metadata, value);
        return (
          <div
            key={slot.header.id}
            role="gridcell"
            id={slot.index === activeColumn ? activeId : undefined}
            className={styles.cell}
            aria-selected={slot.index >= selectedFrom && slot.index <= selectedTo}
            aria-invalid={isRefused?.(row, slot.column.name) || undefined}
            data-numeric={(isNumeric(slot.column.type) && !isNamed(slot.column.metadata)) || undefined}
            data-value={value === undefined ? 'loading' : value === null ? 'null' : undefined}
            title={text && text.length * 9 > slot.width ? text : undefined}
            {...slotProps(slot, gutter)}
          >
            {link ? (
              <a href={href(link.route)} tabIndex={-1} draggable={false} title={`ID ${value}`}>
                {link.name}
              </a>
            ) : value === null ? (
              'null'
            ) : slot.column.name === '_source_uri' ? (
              <span className={styles.path}>
                <bdi>{text}</bdi>
              </span>
            ) : (
              text?.replace(/\r\n?|\n/g, '↵')
            )}
          </div>
        );
      })}
    </div>
  );
});
