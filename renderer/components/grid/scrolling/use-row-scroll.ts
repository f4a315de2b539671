import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState, type RefObject } from 'react';
import { flushSync } from 'react-dom';
import { offsetAt, scrollGeometry, scrollTopAt } from './scroll-geometry.ts';

export type RowScroll = Readonly<{
  /** Pixels of rows above the first one in sight. */
  offset: number;
  bodyHeight: number;
  maxScrollTop: number;
  scrollTo: (offset: number) => void;
}>;

/** Vertical scrolling for any number of rows. The scroll bar works to scale; the wheel and keys move by rows. */
export function useRowScroll(
  scroller: RefObject<HTMLElement | null>,
  rowCount: number,
  headerHeight: number,
): RowScroll {
  const [wanted, setWanted] = useState(0);
  const [bodyHeight, setBodyHeight] = useState(0);
  const geometry = scrollGeometry(rowCount, bodyHeight);
  const { maxOffset, maxScrollTop } = geometry;
  const offset = Math.max(0, Math.min(wanted, maxOffset));
  const knownScrollTop = useRef(0);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const scrollTop = scrollTopAt(offset, { maxOffset, maxScrollTop });
    if (Math.abs(knownScrollTop.current - scrollTop) < 1) return;
    element.scrollTo({ top: scrollTop });
    knownScrollTop.current = element.scrollTop;
  }, [scroller, offset, maxOffset, maxScrollTop]);

  const onScroll = useEffectEvent((element: HTMLElement) => {
    if (element.scrollTop === knownScrollTop.current) return;
    knownScrollTop.current = element.scrollTop;
    flushSync(() => setWanted(offsetAt(element.scrollTop, geometry)));
  });

  const onWheel = useEffectEvent((element: HTMLElement, event: WheelEvent) => {
    if (event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    element.scrollBy({ left: event.deltaX });
    flushSync(() => setWanted(Math.round(offset + event.deltaY)));
  });

  const scaled = maxOffset > maxScrollTop;
  useEffect(() => {
    const element = scroller.current;
    if (!element) return undefined;
    const listening = new AbortController();
    const { signal } = listening;
    element.addEventListener('scroll', () => onScroll(element), { signal });
    if (scaled) element.addEventListener('wheel', (event) => onWheel(element, event), { signal, passive: false });
    return () => listening.abort();
  }, [scroller, scaled]);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return undefined;
    const measure = (): void => setBodyHeight(Math.max(0, element.clientHeight - headerHeight));
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, [scroller, headerHeight]);

  return { offset, bodyHeight, maxScrollTop, scrollTo: setWanted };
}
