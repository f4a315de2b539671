import { useEffect, useEffectEvent, useState, type CSSProperties } from 'react';
import { formatCount } from '#renderer/ui/format.ts';
import type { RowSet } from '../row-set.ts';
import { placeRows, ROW_HEIGHT } from './scroll-geometry.ts';

/** After a jump the old rows stay for this many milliseconds, since placeholders would flash and delay the new rows. */
const KEEP_ROWS_MILLISECONDS = 100;

type Sheet = Readonly<{
  /** The numbers of the rows to draw. */
  rows: readonly number[];
  /** Subtracted from a row's number to give its React key, so that rows reuse the old elements after a jump. */
  keyShift: number;
  /** The width of the row numbers. It suits those drawn, so that the columns do not jump when the count arrives. */
  gutter: number;
  style: CSSProperties;
}>;

/** The rows that are drawn for a scroll offset, and how the sheet that they lie on is placed. */
export function useSheet(wanted: number, bodyHeight: number, rows: RowSet): Sheet {
  const offset = usePatientOffset(wanted, bodyHeight, rows);
  const { from, to, height, top, slid } = placeRows(offset, bodyHeight, rows.rowCount);
  const [seen, setSeen] = useState({ from, keyShift: 0 });
  const moved = from - seen.from;
  const keyShift = seen.keyShift + (Math.abs(moved) >= to - from ? moved : 0);
  if (moved !== 0) setSeen({ from, keyShift });
  return {
    rows: Array.from({ length: to - from }, (_, index) => from + index),
    keyShift,
    gutter: Math.max(5, formatCount(to).length) * 7 + 18,
    // A layer that rests between two of the screen's pixels has blurred text.
    style: {
      height,
      paddingTop: top,
      transform: `translateY(${-Math.round(slid * devicePixelRatio) / devicePixelRatio}px)`,
    },
  };
}

function usePatientOffset(wanted: number, bodyHeight: number, { has }: RowSet): number {
  const [drawn, setDrawn] = useState(wanted);
  const hasRowAt = (offset: number): boolean => has(Math.floor(offset / ROW_HEIGHT));
  const isWaiting = Math.abs(wanted - drawn) > bodyHeight && hasRowAt(drawn) && !hasRowAt(wanted);
  if (!isWaiting && drawn !== wanted) setDrawn(wanted);
  const giveUp = useEffectEvent(() => setDrawn(wanted));
  useEffect(() => {
    if (!isWaiting) return undefined;
    const timer = setTimeout(() => giveUp(), KEEP_ROWS_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [isWaiting]);
  return isWaiting ? drawn : wanted;
}
