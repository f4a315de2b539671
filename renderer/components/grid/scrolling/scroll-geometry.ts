export const ROW_HEIGHT = 26;
/** Of a column's name and type, and of the picture of its values below them. */
export const HEADING_HEIGHT = 44;
export const PROFILE_HEIGHT = 58;

/** Browsers cap an element near 33M pixels, and less when zoomed in, so longer lists scroll to scale. */
const MAX_SCROLL_PIXELS = 4_000_000;

export type ScrollGeometry = Readonly<{
  /** How far the rows can move, as if they were all drawn. */
  maxOffset: number;
  /** How far the element really scrolls. */
  maxScrollTop: number;
}>;

export function scrollGeometry(rowCount: number, bodyHeight: number): ScrollGeometry {
  const maxOffset = Math.max(0, rowCount * ROW_HEIGHT - bodyHeight);
  return { maxOffset, maxScrollTop: Math.min(maxOffset, MAX_SCROLL_PIXELS) };
}

export function offsetAt(scrollTop: number, { maxOffset, maxScrollTop }: ScrollGeometry): number {
  if (scrollTop <= 0) return 0;
  // At a fractional zoom, scrolling ends just short of the maximum.
  return scrollTop > maxScrollTop - 1 ? maxOffset : Math.round((scrollTop * maxOffset) / maxScrollTop);
}

export function scrollTopAt(offset: number, { maxOffset, maxScrollTop }: ScrollGeometry): number {
  return maxOffset === 0 ? 0 : (offset * maxScrollTop) / maxOffset;
}

/** The nearest scroll position at which a stretch lies inside a window of the given size. */
export function revealing(position: number, windowSize: number, start: number, size: number): number {
  return Math.min(start, Math.max(position, start + size - windowSize));
}

/** Rows are drawn in bands of this many, so that most scroll frames only move the sheet (the layer that holds them). */
const BAND_ROWS = 8;
const SHEET_ROWS = 32 * BAND_ROWS;

export type Placement = Readonly<{
  /** The rows to draw, which cover those in sight; `to` is exclusive. */
  from: number;
  to: number;
  /** The height of the sheet that they lie on, where on it they begin, and how far it has slid up. */
  height: number;
  top: number;
  slid: number;
}>;

/** Rows keep their positions on the sheet, so they need no repaint until scrolling leaves it and a new one starts. */
export function placeRows(offset: number, bodyHeight: number, rowCount: number): Placement {
  const from = Math.floor(offset / ROW_HEIGHT / BAND_ROWS) * BAND_ROWS;
  const length = Math.ceil(bodyHeight / ROW_HEIGHT) + BAND_ROWS;
  return {
    from,
    to: Math.min(rowCount, from + length),
    height: (SHEET_ROWS + length) * ROW_HEIGHT,
    top: (from % SHEET_ROWS) * ROW_HEIGHT,
    slid: offset % (SHEET_ROWS * ROW_HEIGHT),
  };
}
