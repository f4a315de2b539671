import { useCallback, useMemo, useState } from 'react';
import { call } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { showFailure } from '#renderer/ui/toasts.ts';
import { useIsMounted } from '#renderer/ui/use-is-mounted.ts';
import type { Input } from '#shared/commands.ts';
import type { WriteResult } from '#shared/features/history.ts';

type CellEdit = Readonly<{ rowKey: string; column: string; text: string | null }>;

/** An edit that the grid shows until rows that hold it have arrived. */
export type ShownEdit = CellEdit & Readonly<{ writeIndex?: number; refusal?: string }>;

type Edits = ReadonlyMap<string, ShownEdit>;
type Extras = Pick<Input<'rows.edit'>, 'inserts' | 'deletes'>;

export type EditQueue = Readonly<{
  edits: Edits;
  /** The row that was last typed into, and the write that stored it: Infinity until it has. */
  typed: Readonly<{ rowKey: string; writeIndex: number }> | null;
  /** A refused value stays in `edits`, with the reason. */
  setCell: (edit: CellEdit) => Promise<string | undefined>;
  /** One write, of which nothing stays if it is refused. */
  write: (cells: readonly CellEdit[], extras?: Extras) => Promise<WriteResult>;
  forget: (isOver: (edit: ShownEdit) => boolean) => void;
}>;

export function editId(rowKey: string | undefined, column: string): string {
  return `${rowKey} ${column}`;
}

/** Shows and sends edits at once. The main process stores them in order. */
export function useEditQueue(dataset: string): EditQueue {
  const [edits, setEdits] = useState<Edits>(new Map());
  const [typed, setTyped] = useState<EditQueue['typed']>(null);
  const isMounted = useIsMounted();

  const forget = useCallback((isOver: (edit: ShownEdit) => boolean) => {
    setEdits((before) => {
      const kept = [...before].filter(([, edit]) => !isOver(edit));
      return kept.length === before.size ? before : new Map(kept);
    });
  }, []);

  const writers = useMemo(() => {
    let lastWrite = 0;

    /** A cell that has been edited again since keeps the newer value. */
    function settle(cells: readonly CellEdit[], outcome: Pick<ShownEdit, 'writeIndex' | 'refusal'> | null): void {
      setEdits((before) => {
        const after = new Map(before);
        for (const cell of cells) {
          const id = editId(cell.rowKey, cell.column);
          if (after.get(id) !== cell) continue;
          if (outcome) after.set(id, { ...cell, ...outcome });
          else after.delete(id);
        }
        return after;
      });
    }

    async function store(cells: readonly CellEdit[], extras?: Extras): Promise<WriteResult> {
      setEdits(
        (before) => new Map([...before, ...cells.map((cell) => [editId(cell.rowKey, cell.column), cell] as const)]),
      );
      const updates = cells.map(({ rowKey, column, text }) => ({
        row: { key: rowKey },
        values: [{ attribute: column, text }],
      }));
      const result = await call('rows.edit', { dataset, updates, ...extras });
      lastWrite = result.writeIndex;
      settle(cells, { writeIndex: lastWrite });
      return result;
    }

    return {
      async setCell(edit: CellEdit): Promise<string | undefined> {
        const pending = { rowKey: edit.rowKey, writeIndex: Infinity };
        setTyped(pending);
        try {
          await store([edit]);
          return undefined;
        } catch (error) {
          const { message, hint } = failureOf(error);
          const refusal = hint === undefined ? message : `${message} ${hint}`;
          settle([edit], { refusal });
          if (!isMounted()) showFailure(error);
          return refusal;
        } finally {
          const writeIndex = lastWrite;
          setTyped((now) => (now === pending ? { ...pending, writeIndex } : now));
        }
      },
      write: (cells: readonly CellEdit[], extras?: Extras) =>
        store(cells, extras).catch((error: unknown) => {
          settle(cells, null);
          throw error;
        }),
    };
  }, [dataset, isMounted]);

  return useMemo(() => ({ edits, typed, forget, ...writers }), [edits, typed, forget, writers]);
}
