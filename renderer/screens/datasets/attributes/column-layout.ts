import { functionalUpdate } from '@tanstack/react-table';
import { useMemo } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { useCommand } from '#renderer/api/use-command.ts';
import { columnId, type GridOptions } from '#renderer/components/grid/grid-table.ts';
import type { DatasetDetail } from '#shared/model.ts';

type Layout = Readonly<{ widths: Record<string, number>; order: string[]; pinned: string[] }>;

const PLAIN: Layout = { widths: {}, order: [], pinned: [] };

/** By workspace and dataset. Attributes are stored by ID, so that a renamed one keeps its place. */
const useLayouts = create(persist<Record<string, Layout>>(() => ({}), { name: 'column-layouts' }));

function useLayoutKey({ summary }: DatasetDetail): string {
  return `${useCommand('workspace.info', {}).data?.folder} ${summary.id}`;
}

function translated({ widths, order, pinned }: Layout, ids: ReadonlyMap<string, string>): Layout {
  const other = (id: string): string => ids.get(id) ?? id;
  return {
    widths: Object.fromEntries(Object.entries(widths).map(([id, width]) => [other(id), width])),
    order: order.map(other),
    pinned: pinned.map(other),
  };
}

/** The widths, order and pins that the user gave this dataset's columns. */
export function useColumnLayout(detail: DatasetDetail): GridOptions {
  const key = useLayoutKey(detail);
  const stored = useLayouts((layouts) => layouts[key]);
  const { attributes } = detail;
  return useMemo(() => {
    const toColumns = new Map(attributes.map(({ id, name }) => [String(id), columnId(name)]));
    const toStored = new Map(Array.from(toColumns, ([id, column]) => [column, id]));
    const change = (changed: (layout: Layout) => Partial<Layout>): void =>
      void useLayouts.setState((layouts) => {
        const layout = translated(layouts[key] ?? PLAIN, toColumns);
        return { [key]: translated({ ...layout, ...changed(layout) }, toStored) };
      });
    const { widths, order, pinned } = translated(stored ?? PLAIN, toColumns);
    return {
      state: { columnSizing: widths, columnOrder: order, columnPinning: { start: pinned, end: [] } },
      onColumnSizingChange: (update) => change((now) => ({ widths: functionalUpdate(update, now.widths) })),
      onColumnOrderChange: (update) => change((now) => ({ order: functionalUpdate(update, now.order) })),
      onColumnPinningChange: (update) =>
        change((now) => ({ pinned: functionalUpdate(update, { start: now.pinned, end: [] }).start })),
    };
  }, [key, stored, attributes]);
}

/** Lets the grid follow the attributes' own order again. */
export function useResetColumnOrder(detail: DatasetDetail): () => void {
  const key = useLayoutKey(detail);
  return () => useLayouts.setState((layouts) => ({ [key]: { ...(layouts[key] ?? PLAIN), order: [] } }));
}
