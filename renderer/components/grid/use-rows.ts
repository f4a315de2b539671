import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { call, useConnection } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { readRows } from '#renderer/api/read-rows.ts';
import type { Failure } from '#shared/errors.ts';
import type { View } from '#shared/view.ts';
import { RowPager } from './row-pager.ts';
import type { RowSet } from './row-set.ts';

/** `key` stays the same while the grid should keep its place: through writes, and as columns come and go. */
type Shown = Readonly<{ rows: RowSet; view: View; key: string }>;

export type LiveRows = Readonly<{
  /** The last rows that arrived, which stay while the next are read or cannot be. */
  shown: Shown | null;
  failure: Failure | null;
  pending: boolean;
}>;

/** The rows of a view, read again when it or the workspace changes. Rows as of a write follow `propertiesKey` instead. */
export function useRows(view: View, countDelay: number, propertiesKey = ''): LiveRows {
  const { source, filters, search, sort } = view;
  const key = JSON.stringify([{ ...source, writeIndex: undefined }, filters, search, sort]);
  const isFixed = source.kind === 'dataset' && source.writeIndex !== undefined;
  const revision = useConnection((state) => (isFixed ? 0 : state.revision));
  const request = `${revision} ${propertiesKey} ${JSON.stringify(view)}`;
  const [state, setState] = useState<Omit<LiveRows, 'pending'> & { answered?: string }>({ shown: null, failure: null });
  const shownPager = useRef<RowPager>(null);

  const open = useEffectEvent((answered: string): (() => void) => {
    let current = true;
    const pager: RowPager = new RowPager({
      read: (...window) => readRows(view, ...window),
      count: (signal) => call('rows.count', { view }, { signal }),
      countDelay,
      earlier: shownPager.current ?? undefined,
      isRefresh: state.shown?.key === key,
      onRows(rows) {
        if (shownPager.current !== pager) shownPager.current?.stop();
        shownPager.current = pager;
        const outcome = current && { failure: null, answered };
        setState((before) => ({ ...before, ...outcome, shown: { rows, view, key } }));
      },
      onError(error) {
        if (!current) return;
        const failure = failureOf(error);
        // After a refusal for lack of clearance, the previous rows must not stay on screen.
        const isForbidden = failure.code === 'forbidden';
        if (isForbidden) shownPager.current?.stop();
        setState(({ shown }) => ({ shown: isForbidden ? null : shown, failure, answered }));
      },
    });
    return () => {
      current = false;
      // The previous rows stay scrollable until new ones arrive, which never happens while a script is broken.
      if (shownPager.current === pager) pager.stopCounting();
      else pager.stop();
    };
  });

  useEffect(() => open(request), [request]);
  useEffect(() => () => shownPager.current?.stop(), []);

  return { shown: state.shown, failure: state.failure, pending: state.answered !== request };
}
