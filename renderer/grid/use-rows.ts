import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { call, useConnection } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { readRows } from '#renderer/api/read-rows.ts';
import type { Failure } from '#shared/errors.ts';
import type { View } from '#shared/view.ts';
import { RowPager } from './row-pager.ts';
import type { RowSet } from './row-set.ts';

type Shown = Readonly<{ rows: RowSet; view: View; key: string }>;

export type LiveRows = Readonly<{
  /** The last rows that arrived, which stay while the next are read or cannot be. */
  shown: Shown | null;
  failure: Failure | null;
  pending: boolean;
}>;

/** The rows of a view, read again when it or the workspace changes. */
export function useRows(view: View, countDelay: number): LiveRows {
  const key = JSON.stringify(view);
  const revision = useConnection((state) => state.revision);
  const request = `${revision} ${key}`;
  const [state, setState] = useState<Omit<LiveRows, 'pending'> & { answered?: string }>({ shown: null, failure: null });
  const shownPager = useRef<RowPager>(null);

  const open = useEffectEvent((answered: string): RowPager => {
    const pager: RowPager = new RowPager({
      read: (offset, limit, signal) => readRows(view, offset, limit, signal),
      count: (signal) => call('rows.count', { view }, { signal }),
      countDelay,
      textLengths: state.shown?.rows.textLengths,
      resume: state.shown?.key === key ? shownPager.current?.position : undefined,
      onRows(rows) {
        shownPager.current = pager;
        setState({ shown: { rows, view, key }, failure: null, answered });
      },
      onError: (error) => setState(({ shown }) => ({ shown, failure: failureOf(error), answered })),
    });
    return pager;
  });

  useEffect(() => {
    const pager = open(request);
    return () => pager.stop();
  }, [request]);

  return { shown: state.shown, failure: state.failure, pending: state.answered !== request };
}
