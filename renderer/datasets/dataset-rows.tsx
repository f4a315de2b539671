import { FileSearch } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { columnName } from '#renderer/grid/grid-table.ts';
import { RowsPanel } from '#renderer/grid/rows-panel.tsx';
import { useArrangedRows } from '#renderer/grid/use-arranged-rows.ts';
import { Button } from '#renderer/ui/button.tsx';
import { WideLabel } from '#renderer/ui/layout.tsx';
import type { DatasetDetail } from '#shared/model.ts';

const ORIGIN_COLUMNS = ['_source_uri', '_source_row', '_ingested_at'];

export function DatasetRows({ detail }: { detail: DatasetDetail }): ReactNode {
  const { name } = detail.summary;
  const [showOrigin, setShowOrigin] = useState(false);
  const attributes = detail.attributes.map((attribute) => attribute.name);
  const rows = useArrangedRows(
    { kind: 'dataset', dataset: name },
    showOrigin ? [...new Set([...attributes, ...ORIGIN_COLUMNS])] : undefined,
  );

  function toggleOrigin(): void {
    setShowOrigin(!showOrigin);
    if (showOrigin) rows.table.setSorting((sorting) => sorting.filter(({ id }) => attributes.includes(columnName(id))));
  }

  return (
    <RowsPanel
      label="Rows"
      exportName={name}
      rows={rows}
      spotlight={showOrigin ? rows.shown?.rows.columns.at(-1)?.name : undefined}
    >
      {detail.sourceFiles.length > 0 && (
        <Button
          variant="ghost"
          icon={FileSearch}
          title="Show the file and record that each row came from"
          aria-pressed={showOrigin}
          onClick={toggleOrigin}
        >
          <WideLabel>Row origin</WideLabel>
        </Button>
      )}
    </RowsPanel>
  );
}
