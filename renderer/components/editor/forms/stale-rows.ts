import type { ArrangedRows } from '#renderer/components/grid/use-arranged-rows.ts';

/** The rows from before a form became incomplete. As with a broken script, they are dimmed and cannot be exported. */
export function asStale(rows: ArrangedRows): ArrangedRows {
  return {
    ...rows,
    currentView: null,
    failure: rows.failure ?? { code: 'bad-script', message: 'A step is incomplete.' },
  };
}
