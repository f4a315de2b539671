import { ChartColumn, Columns3, Eye } from 'lucide-react';
import type { ReactNode } from 'react';
import { useProfilesShown } from '#renderer/components/profile/header-profile.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { containsText } from '#renderer/ui/format.ts';
import { WideLabel } from '#renderer/ui/layout.tsx';
import { Popover, SearchGroup, SearchItem, SearchList } from '#renderer/ui/menu.tsx';
import { typeIcons } from '#renderer/ui/type-icon.ts';
import { hiddenColumns, hiddenNames, type HiddenName } from '#shared/language/hidden-columns.ts';
import { columnName, type GridTable } from './grid-table.ts';

/** The hidden columns that have been asked for. */
export type MetadataChoice = Readonly<{ chosen: readonly HiddenName[]; onChange: (chosen: HiddenName[]) => void }>;

export function ColumnPicker({ table, metadata }: { table: GridTable; metadata?: MetadataChoice }): ReactNode {
  const columns = table.getAllLeafColumns();
  const visible = table.getVisibleLeafColumns().length;
  const profilesShown = useProfilesShown(({ shown }) => shown);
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
                .filter(
                  ({ id, columnDef }) =>
                    !(metadata && columnDef.meta?.metadata) && containsText(columnName(id), search),
                )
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
              {containsText('Pictures of values', search) && (
                <SearchGroup heading="Headers">
                  <SearchItem
                    id="profiles"
                    icon={ChartColumn}
                    checked={profilesShown}
                    onSelect={() => useProfilesShown.setState({ shown: !profilesShown })}
                  >
                    Pictures of values
                  </SearchItem>
                </SearchGroup>
              )}
              {metadata && <MetadataGroup {...metadata} search={search} />}
            </>
          )}
        </SearchList>
      )}
    </Popover>
  );
}

function MetadataGroup({ chosen, onChange, search }: MetadataChoice & { search: string }): ReactNode {
  const found = hiddenNames.filter((name) => containsText(`metadata ${hiddenColumns[name].label} ${name}`, search));
  if (found.length === 0) return null;
  return (
    <SearchGroup heading="Metadata">
      {found.map((name) => (
        <SearchItem
          key={name}
          id={name}
          icon={typeIcons[hiddenColumns[name].type.kind]}
          checked={chosen.includes(name)}
          onSelect={() =>
            onChange(chosen.includes(name) ? chosen.filter((other) => other !== name) : [...chosen, name])
          }
        >
          {hiddenColumns[name].label}
        </SearchItem>
      ))}
    </SearchGroup>
  );
}
