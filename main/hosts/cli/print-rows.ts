import { isNumeric } from '#shared/data-type.ts';
import type { View } from '#shared/view.ts';
import { reportWithheld } from './diagnostics.ts';
import type { Session } from './session.ts';
import { TableLayout, type Heading, type Row } from './table.ts';

/** The columns are sized for this many rows; the rest stream through. */
const SAMPLE_ROWS = 1000;

export async function printRows(session: Session, view: View): Promise<void> {
  let headings: Heading[] = [];
  let waiting: Row[] = [];
  let layout: TableLayout | undefined;

  async function flush(): Promise<void> {
    if (!layout) {
      layout = new TableLayout(headings, waiting);
      await session.output.write(layout.header());
    }
    await session.output.write(layout.lines(waiting.splice(0)));
  }

  await session.call('rows.read', { view, unpacked: true }, async (event) => {
    if (event.kind === 'columns') {
      headings = event.columns.map(({ name, type }) => ({ title: name, alignRight: isNumeric(type) }));
      reportWithheld(event.privacy);
    } else if (event.kind === 'texts') {
      const { columns } = event;
      waiting = waiting.concat((columns[0] ?? []).map((_, row) => columns.map((column) => column[row] ?? null)));
      if (layout || waiting.length >= SAMPLE_ROWS) await flush();
    }
  });
  await flush();
}
