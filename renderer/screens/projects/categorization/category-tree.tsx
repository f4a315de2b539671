import { ChevronDown, ChevronRight, Ellipsis, Pencil, Plus, Trash2 } from 'lucide-react';
import { useMemo, useRef, useState, type ReactNode } from 'react';
import { IconButton } from '#renderer/ui/button.tsx';
import { containsText, formatCount } from '#renderer/ui/format.ts';
import list from '#renderer/ui/list.module.css';
import { Heading, List, useListWindow, WindowedRows } from '#renderer/ui/list.tsx';
import { Menu, MenuItem } from '#renderer/ui/menu.tsx';
import { toggled } from '#renderer/ui/toggled.ts';
import {
  isWithin,
  percent,
  TIER_SEPARATOR,
  tiersOf,
  type CategoryTotals,
  type Tally,
} from '#shared/features/categorization.ts';
import styles from './categorization.module.css';

type TreeProps = Readonly<{
  paths: readonly string[];
  totals: CategoryTotals | undefined;
  totalled: string | undefined;
  search: string;
  onAction: (action: 'add' | 'rename' | 'remove', path: string) => void;
}>;

/** The same number of decimals all the way down a column. */
function amountFormat(totals: CategoryTotals | undefined): Intl.NumberFormat {
  const digits = totals?.categories.some(({ total }) => Number(total) % 1 !== 0) ? 2 : 0;
  return new Intl.NumberFormat('en', { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

/** A search shows whole paths in a flat list. */
export function CategoryTree({ paths, totals, totalled, search, onAction }: TreeProps): ReactNode {
  const [closed, setClosed] = useState<readonly string[]>([]);
  const isFlat = search.trim() !== '';
  const shown = useMemo(
    () =>
      paths
        .map((path, at) => ({ path, isParent: isWithin(paths[at + 1] ?? '', path) }))
        .filter(({ path }) =>
          isFlat ? containsText(path, search) : !closed.some((parent) => parent !== path && isWithin(path, parent)),
        ),
    [paths, closed, isFlat, search],
  );
  const tallies = useMemo(() => new Map(totals?.categories.map((tally) => [tally.path, tally])), [totals]);
  const amount = useMemo(() => amountFormat(totals), [totals]);
  const hasTiers = !isFlat && shown.some(({ isParent }) => isParent);
  const scroller = useRef<HTMLDivElement>(null);
  const window = useListWindow(scroller, shown.length);
  const headings = ['Rows', 'Verified', 'Predicted', 'Accuracy', ...(totalled === undefined ? [] : [totalled])];
  return (
    <List
      ref={scroller}
      label="Categories"
      columns={`minmax(160px, 1fr) repeat(4, 80px) ${totalled === undefined ? '' : '130px'} 28px`}
      head={
        <>
          <Heading>Category</Heading>
          {headings.map((heading, at) => (
            <Heading key={at} numeric>
              {heading}
            </Heading>
          ))}
          <div role="cell" />
        </>
      }
    >
      <WindowedRows window={window} items={shown}>
        {({ path, isParent }) => {
          const tiers = isFlat ? [path] : tiersOf(path);
          const isOpen = !closed.includes(path);
          const figures = figuresOf(tallies.get(path), amount);
          return (
            <div key={path} role="row" className={list.row}>
              <div
                role="cell"
                className={styles.branch}
                data-parent={isParent}
                style={{ paddingLeft: 20 * (tiers.length - 1) }}
              >
                {hasTiers && (
                  <span>
                    {isParent && (
                      <IconButton
                        icon={isOpen ? ChevronDown : ChevronRight}
                        label={`${isOpen ? 'Collapse' : 'Expand'} ${path}`}
                        onClick={() => setClosed(toggled(closed, path))}
                      />
                    )}
                  </span>
                )}
                <div className={list.text} title={path}>
                  {tiers.at(-1)}
                </div>
              </div>
              {headings.map((_, at) => (
                <div key={at} role="cell" className={list.number} title={figures[at]}>
                  {figures[at]}
                </div>
              ))}
              <div role="cell">
                <Menu trigger={<IconButton needs="curator" icon={Ellipsis} label={`Change ${path}`} />}>
                  <MenuItem icon={Plus} onSelect={() => onAction('add', path + TIER_SEPARATOR)}>
                    Add a category under it
                  </MenuItem>
                  <MenuItem icon={Pencil} onSelect={() => onAction('rename', path)}>
                    Rename, move or merge
                  </MenuItem>
                  <MenuItem icon={Trash2} onSelect={() => onAction('remove', path)}>
                    Remove
                  </MenuItem>
                </Menu>
              </div>
            </div>
          );
        }}
      </WindowedRows>
    </List>
  );
}

function figuresOf(tally: Tally | undefined, amount: Intl.NumberFormat): string[] {
  if (tally === undefined) return [];
  const { verified, predicted, tested, correct, total } = tally;
  return [
    ...[verified + predicted, verified, predicted].map(formatCount),
    tested > 0 ? percent(correct / tested) : '',
    total === null ? '' : amount.format(total as `${number}`),
  ];
}
