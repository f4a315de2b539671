import {
  ArrowDown,
  ArrowLeft,
  ArrowRight,
  ArrowUp,
  Asterisk,
  ChartColumn,
  ChevronDown,
  EyeOff,
  KeyRound,
  ListFilter,
  Pin,
  PinOff,
  Shield,
  ShieldQuestionMark,
  X,
} from 'lucide-react';
import { memo, useMemo, useRef, type CSSProperties, type ReactNode } from 'react';
import { LevelBadge, useUsesLevels } from '#renderer/components/privacy-levels/level-badge.tsx';
import { levelActions } from '#renderer/components/privacy-levels/level-menu.tsx';
import { useSetLevels, type LevelSetter } from '#renderer/components/privacy-levels/use-set-levels.ts';
import { HeaderProfile, type Profiling } from '#renderer/components/profile/header-profile.tsx';
import { ActionMenu, type MenuAction, type MenuEntry } from '#renderer/ui/action-menu.tsx';
import { typeIcons } from '#renderer/ui/type-icon.ts';
import type { ResultColumn } from '#shared/view.ts';
import { distinguishingStarts } from './column-names.ts';
import styles from './data-grid.module.css';
import type { GridMenus } from './grid-menus.ts';
import { slotProps } from './grid-row.tsx';
import { moveColumn, namesOf, subtitleOf, type GridTable, type Slot } from './grid-table.ts';
import { HEADING_HEIGHT, PROFILE_HEIGHT } from './scrolling/scroll-geometry.ts';

const DRAG_TYPE = 'application/x-colophon-column';

export type ColumnMarks = ReadonlyMap<string, 'key' | 'required'>;

type Shared = Readonly<{
  table: GridTable;
  slots: readonly Slot[];
  menus?: GridMenus;
  marks?: ColumnMarks;
  onFilter?: (column: string) => void;
  onProfile?: (column: string) => void;
  onExplain?: (column: string) => void;
  dataset?: string;
  setter: LevelSetter;
}>;

type GridHeaderProps = Omit<Shared, 'setter'> &
  Readonly<{
    drawn: readonly Slot[];
    gutter: number;
    height: number;
    firstInSight: number;
    lastInSight: number;
    profiling?: Profiling;
  }>;

export const GridHeader = memo(function GridHeader(props: GridHeaderProps): ReactNode {
  const { drawn, gutter, height, firstInSight, lastInSight, profiling, ...shared } = props;
  const setter = useSetLevels();
  const hasBadge = useUsesLevels();
  const starts = useMemo(() => distinguishingStarts(namesOf(shared.slots)), [shared.slots]);
  return (
    <div
      role="row"
      className={styles.header}
      style={{ height, '--heading': `${HEADING_HEIGHT}px` } as CSSProperties}
      aria-rowindex={1}
    >
      <div role="columnheader" className={styles.number} style={{ width: gutter }} aria-colindex={1} aria-label="Row">
        #
      </div>
      {drawn.map((slot) => (
        <ColumnHeader
          key={slot.header.id}
          {...{ slot, gutter, setter, hasBadge }}
          start={starts.get(slot.column.name) ?? 0}
          {...shared}
        >
          {profiling && (
            <div className={styles.profile} style={{ height: PROFILE_HEIGHT }}>
              <HeaderProfile
                {...profiling}
                column={slot.column.name}
                inSight={slot.pinned || (slot.index >= firstInSight && slot.index <= lastInSight)}
              />
            </div>
          )}
        </ColumnHeader>
      ))}
    </div>
  );
});

function describe({ name, description, unit, owner, sources }: ResultColumn): string {
  const origins = sources.map(({ dataset, attribute }) => `from ${attribute} in ${dataset}`);
  return [name, description, unit && `Unit: ${unit}`, owner && `Owner: ${owner}`, ...origins]
    .filter(Boolean)
    .join('\n');
}

type ColumnHeaderProps = Shared &
  Readonly<{
    slot: Slot;
    gutter: number;
    hasBadge: boolean;
    /** Where the part of the name begins that tells it from the others. */
    start: number;
    children: ReactNode;
  }>;

function ColumnHeader({ slot, gutter, hasBadge, start, children, ...shared }: ColumnHeaderProps): ReactNode {
  const { header, column } = slot;
  const sorted = header.column.getIsSorted();
  const mark = shared.marks?.get(column.name);
  const TypeIcon = typeIcons[column.type.kind];
  return (
    <div
      role="columnheader"
      className={styles.heading}
      aria-label={column.name}
      aria-description={[subtitleOf(column), mark, column.change, column.description].filter(Boolean).join(', ')}
      aria-sort={sorted ? (sorted === 'asc' ? 'ascending' : 'descending') : undefined}
      onDragOver={(event) => event.dataTransfer.types.includes(DRAG_TYPE) && event.preventDefault()}
      onDrop={(event) => {
        const id = event.dataTransfer.getData(DRAG_TYPE);
        if (id) moveColumn(shared.table, id, header.column);
      }}
      onContextMenu={(event) => {
        event.preventDefault();
        const opening = new KeyboardEvent('keydown', { key: 'ArrowDown', bubbles: true });
        event.currentTarget.querySelector('[aria-haspopup]')?.dispatchEvent(opening);
      }}
      {...slotProps(slot, gutter)}
    >
      <div
        className={styles.label}
        title={describe(column)}
        draggable
        onDragStart={(event) => event.dataTransfer.setData(DRAG_TYPE, header.column.id)}
        onClick={header.column.getToggleSortingHandler()}
      >
        <span className={styles.name}>
          <span>
            {start > 0 && <span className={styles.sharedStart}>{column.name.slice(0, start)}</span>}
            <span>{column.name.slice(start)}</span>
          </span>
          {sorted && (sorted === 'asc' ? <ArrowUp /> : <ArrowDown />)}
        </span>
        <span className={styles.type}>
          <TypeIcon />
          <span>{subtitleOf(column)}</span>
          {mark && <Mark mark={mark} />}
          {column.change && <b>{column.change}</b>}
          {slot.pinned && <Pin />}
        </span>
      </div>
      {shared.onExplain && hasBadge && (
        <button
          type="button"
          className={styles.level}
          tabIndex={-1}
          aria-label={`Why is ${column.name} ${column.privacy}?`}
          onClick={() => shared.onExplain?.(column.name)}
        >
          <LevelBadge level={column.privacy} />
        </button>
      )}
      <ColumnMenu slot={slot} {...shared} />
      {children}
      <div
        className={styles.resizer}
        onMouseDown={(event) => {
          // Otherwise the widening label slides under the pointer and the browser starts to drag the column.
          event.preventDefault();
          header.getResizeHandler()(event);
        }}
        onTouchStart={header.getResizeHandler()}
        onDoubleClick={() => header.column.resetSize()}
      />
    </div>
  );
}

function Mark({ mark }: { mark: 'key' | 'required' }): ReactNode {
  return (
    <span className={styles.mark} title={mark === 'key' ? 'Part of the key' : 'Required'}>
      {mark === 'key' ? <KeyRound /> : <Asterisk />}
    </span>
  );
}

function privacyEntries(
  { name, privacy, metadata }: ResultColumn,
  { onExplain, dataset, setter }: Shared,
): MenuEntry[] {
  if (!onExplain) return [];
  const why = { label: `Why is this ${privacy}?`, icon: ShieldQuestionMark, onSelect: () => onExplain(name) };
  if (dataset === undefined || metadata || !setter.canChange(privacy)) return [why];
  return [
    why,
    { label: 'Set privacy level', icon: Shield, items: levelActions(setter, { dataset, attribute: name }, privacy) },
  ];
}

function ColumnMenu({ slot, ...shared }: Shared & { slot: Slot }): ReactNode {
  const { table, slots, menus, onFilter, onProfile } = shared;
  const { column } = slot.header;
  const trigger = useRef<HTMLButtonElement>(null);
  const move = (step: number): Pick<MenuAction, 'disabled' | 'onSelect'> => {
    const target = slots[slot.index + step]?.header.column;
    return { disabled: !target, onSelect: () => target && moveColumn(table, column.id, target) };
  };
  const arranging = (): MenuAction[] => [
    { label: 'Sort ascending', icon: ArrowUp, onSelect: () => column.toggleSorting(false) },
    { label: 'Sort descending', icon: ArrowDown, onSelect: () => column.toggleSorting(true) },
    ...(column.getIsSorted() ? [{ label: 'Clear sort', icon: X, onSelect: () => column.clearSorting() }] : []),
    ...(onFilter ? [{ label: 'Filter…', icon: ListFilter, onSelect: () => onFilter(slot.column.name) }] : []),
  ];
  const profiling = onProfile
    ? [{ label: 'Profile…', icon: ChartColumn, onSelect: () => onProfile(slot.column.name) }]
    : [];
  const layout = (): MenuAction[] => [
    slot.pinned
      ? { label: 'Unpin', icon: PinOff, onSelect: () => column.pin(false) }
      : { label: 'Pin', icon: Pin, onSelect: () => column.pin('start') },
    { label: 'Move left', icon: ArrowLeft, ...move(-1) },
    { label: 'Move right', icon: ArrowRight, ...move(1) },
    ...(column.getCanHide()
      ? [{ label: 'Hide', icon: EyeOff, disabled: slots.length === 1, onSelect: () => column.toggleVisibility(false) }]
      : []),
  ];
  return (
    <ActionMenu
      trigger={
        <button
          ref={trigger}
          type="button"
          className={styles.menuButton}
          tabIndex={-1}
          aria-label={`Options for ${slot.column.name}`}
        >
          <ChevronDown />
        </button>
      }
      // Beside its button, a long menu has the window's whole height.
      {...(menus?.column && { side: 'right', align: 'start' })}
      groups={() => [
        column.getCanSort() ? [...arranging(), ...profiling] : [],
        layout(),
        privacyEntries(slot.column, shared),
        menus?.column?.(slot.column) ?? [],
      ]}
      onClosed={() => trigger.current?.closest<HTMLElement>('[role=grid]')?.focus()}
    />
  );
}
