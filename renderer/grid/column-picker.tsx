import { Columns3, Eye } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { containsText } from '#renderer/ui/format.ts';
import { WideLabel } from '#renderer/ui/layout.tsx';
import { Popover, SearchItem, SearchList } from '#renderer/ui/menu.tsx';
import { typeIcons } from '#renderer/ui/type-icon.ts';
import { columnName, type GridTable } from './grid-table.ts';

export function ColumnPicker({ table }: { table: GridTable }): ReactNode {
  const columns = table.getAllLeafColumns();
  const visible = table.getVisibleLeafColumns().length;
  return (
    <Popover
      label="Columns"
      trigger={
        <Button variant="ghost" icon={Columns3} title="Show or hide columns" disabled={columns.length === 0}>
          <WideLabel>Columns</WideLabel>
        </Button>
      }
    >
      {() => (
        <SearchList label="Find a column">
          {(search) => (
            <>
              {columns
                .filter(({ id }) => containsText(columnName(id), search))
                .map((column) => (
                  <SearchItem
                    key={column.id}
                    id={column.id}
                    icon={typeIcons[column.columnDef.meta?.type.kind ?? 'string']}
                    checked={column.getIsVisible()}
                    onSelect={() => column.toggleVisibility(visible === 1 || !column.getIsVisible())}
                  >
                    {columnName(column.id)}
                  </SearchItem>
                ))}
              {visible < columns.length && (
                <SearchItem id="all" icon={Eye} onSelect={() => table.toggleAllColumnsVisible(true)}>
                  Show all
                </SearchItem>
              )}
            </>
          )}
        </SearchList>
      )}
    </Popover>
  );
}
