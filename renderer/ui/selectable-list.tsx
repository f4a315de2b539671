import {
  useId,
  useMemo,
  useRef,
  useState,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  type SyntheticEvent,
} from 'react';
import { formatCount } from './format.ts';
import list from './list.module.css';
import { Heading, List, useListWindow, WindowedRows } from './list.tsx';

type SelectableListProps<Item> = Readonly<{
  label: string;
  /** A CSS grid template, of which the first column holds the checkboxes. */
  columns: string;
  head: ReactNode;
  items: readonly Item[];
  nameOf: (item: Item) => string;
  selected: ReadonlySet<string>;
  onSelect: (ids: ReadonlySet<string>) => void;
  /** Enter or a double click. */
  onOpen: (item: Item) => void;
  /** Actions on the selection, by `KeyboardEvent.key`. */
  keys: Readonly<Record<string, () => void>>;
  /** Each run of items with the same text gets it as a heading. */
  groupOf?: (item: Item) => string;
  children: (item: Item) => ReactNode;
}>;

/** An item and its position among the items, or a group's heading. */
type Line<Item> = Readonly<{ item: Item; index: number } | { heading: string; members: Item[] }>;

function linesOf<Item>(items: readonly Item[], groupOf?: (item: Item) => string): Line<Item>[] {
  const lines: Line<Item>[] = [];
  let group: Readonly<{ heading: string; members: Item[] }> | undefined;
  items.forEach((item, index) => {
    const heading = groupOf?.(item);
    if (heading !== undefined && heading !== group?.heading) lines.push((group = { heading, members: [] }));
    group?.members.push(item);
    lines.push({ item, index });
  });
  return lines;
}

/** A field or button in a row has its own keys and clicks, and so has a menu that it opens. */
function isForControl({ target, currentTarget }: SyntheticEvent): boolean {
  if (!(target instanceof Element) || !currentTarget.contains(target)) return true;
  return target.closest('button, input:not([type=checkbox])') !== null;
}

/** A list of any length in which rows are selected as in a file manager. */
export function SelectableList<Item extends Readonly<{ id: string }>>(props: SelectableListProps<Item>): ReactNode {
  const { label, columns, head, items, nameOf, selected, onSelect, onOpen, keys, groupOf, children } = props;
  const element = useRef<HTMLDivElement>(null);
  const activeId = useId();
  const lines = useMemo(() => linesOf(items, groupOf), [items, groupOf]);
  const lineOf = (index: number): number =>
    groupOf ? lines.findIndex((line) => 'index' in line && line.index === index) : index;
  const window = useListWindow(element, lines.length);
  const [cursor, setCursor] = useState({ anchor: '', active: '', index: -1 });
  const indexOf = (wanted: string): number => (wanted === '' ? -1 : items.findIndex(({ id }) => id === wanted));
  const active = items[cursor.index]?.id === cursor.active ? cursor.index : indexOf(cursor.active);
  const allSelected = selected.size >= items.length && items.every(({ id }) => selected.has(id));
  const selectAll = (all: boolean): void => onSelect(new Set(all ? items.map(({ id }) => id) : []));

  function select(index: number, how: 'only' | 'toggle' | 'extend'): void {
    const to = Math.max(0, Math.min(index, items.length - 1));
    const item = items[to];
    if (!item) return;
    const anchor = how === 'extend' ? indexOf(cursor.anchor) : -1;
    const from = anchor < 0 ? to : anchor;
    const range = items.slice(Math.min(from, to), Math.max(from, to) + 1).map(({ id }) => id);
    const next = new Set(how === 'toggle' ? selected : range);
    if (how === 'toggle' && !next.delete(item.id)) next.add(item.id);
    onSelect(next);
    setCursor({ anchor: anchor < 0 ? item.id : cursor.anchor, active: item.id, index: to });
    window.scrollToIndex(lineOf(to));
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (isForControl(event)) return;
    const withControl = event.ctrlKey || event.metaKey;
    // When the active row has left the list, the arrows go on from where it was.
    const [above, below] = active < 0 ? [cursor.index - 1, cursor.index] : [active - 1, active + 1];
    const moves: Record<string, number> = { ArrowDown: below, ArrowUp: above, Home: 0, End: items.length };
    const next = moves[event.key];
    // Ctrl and a digit goes to another page.
    const action = withControl && /^\d$/.test(event.key) ? undefined : keys[event.key];
    const item = items[active];
    if (next !== undefined) select(next, event.shiftKey ? 'extend' : 'only');
    else if (event.key === ' ' && event.target === event.currentTarget) select(active, 'toggle');
    else if (event.key === 'a' && withControl) selectAll(true);
    else if (event.key === 'Escape') selectAll(false);
    else if (event.key === 'Enter' && item) onOpen(item);
    else if (action) action();
    else return;
    event.preventDefault();
  }

  function onClick(event: MouseEvent, index: number): void {
    if (isForControl(event)) return;
    const toggle = event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement;
    select(index, event.shiftKey ? 'extend' : toggle ? 'toggle' : 'only');
    // A checkbox that scrolls out of sight would take the focus with it.
    element.current?.focus({ preventScroll: true });
  }

  const row = (item: Item, index: number, place: number): ReactNode => (
    <div
      key={`item ${item.id}`}
      role="row"
      id={index === active ? activeId : undefined}
      className={list.row}
      aria-rowindex={place + 2}
      aria-selected={selected.has(item.id)}
      data-active={index === active}
      onClick={(event) => onClick(event, index)}
      onDoubleClick={(event) => !isForControl(event) && !(event.target instanceof HTMLInputElement) && onOpen(item)}
    >
      <div role="gridcell" className={list.inline}>
        <input
          type="checkbox"
          tabIndex={-1}
          aria-label={`Select ${nameOf(item)}`}
          checked={selected.has(item.id)}
          readOnly
        />
      </div>
      {children(item)}
    </div>
  );

  return (
    <List
      ref={element}
      role="grid"
      label={label}
      columns={columns}
      aria-multiselectable
      aria-rowcount={lines.length + 1}
      aria-activedescendant={window.getVirtualIndexes().includes(lineOf(active)) ? activeId : undefined}
      onKeyDown={onKeyDown}
      head={
        <>
          <Heading className={list.inline}>
            <input
              type="checkbox"
              aria-label="Select all"
              checked={allSelected}
              onChange={() => selectAll(!allSelected)}
            />
          </Heading>
          {head}
        </>
      }
    >
      <WindowedRows window={window} items={lines}>
        {(line, place) =>
          'heading' in line ? (
            <div key={place} role="row" className={list.group} aria-rowindex={place + 2}>
              <div role="rowheader">
                <button
                  type="button"
                  title="Select this group"
                  onClick={() => {
                    onSelect(new Set(line.members.map(({ id }) => id)));
                    element.current?.focus({ preventScroll: true });
                  }}
                >
                  <b>{line.heading}</b> {formatCount(line.members.length)}
                </button>
              </div>
            </div>
          ) : (
            row(line.item, line.index, place)
          )
        }
      </WindowedRows>
    </List>
  );
}
