import { Check, ChevronDown, ListFilter } from 'lucide-react';
import type { ReactNode } from 'react';
import { ActionMenu, type MenuAction } from '#renderer/ui/action-menu.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { formatCount } from '#renderer/ui/format.ts';
import { hasPair, togglePair, type Facet } from '#shared/features/search.ts';
import styles from './search.module.css';

const MAX_FACETS = 30;

type FacetsProps = Readonly<{
  facets: readonly Facet[];
  /** How many get a menu of their own. The rest share one. */
  ownMenus: number;
  search: string;
  onChange: (search: string) => void;
}>;

/** A choice is written into the search, so that the text always says all that narrows the list. */
export function Facets({ facets, ownMenus, search, onChange }: FacetsProps): ReactNode {
  const chosenOf = ({ key, values }: Facet): string[] =>
    values.flatMap(({ value }) => (hasPair(search, key, value) ? value : []));
  const itemsOf = ({ key, values }: Facet): MenuAction[] =>
    values.map(({ value, count }) => ({
      label: value,
      detail: formatCount(count),
      icon: hasPair(search, key, value) ? Check : undefined,
      onSelect: () => onChange(togglePair(search, key, value)),
    }));
  const others = facets.slice(ownMenus, MAX_FACETS);
  return (
    <div role="group" aria-label="Narrow the search" className={styles.facets}>
      <ListFilter />
      {facets.slice(0, ownMenus).map((facet) => {
        const chosen = chosenOf(facet);
        return (
          <ActionMenu
            key={facet.key}
            align="start"
            trigger={
              <Button variant="ghost" data-chosen={chosen.length > 0}>
                <span>
                  {facet.key}
                  {chosen.length > 0 && `: ${chosen.join(', ')}`}
                </span>
                <ChevronDown />
              </Button>
            }
            groups={() => [itemsOf(facet)]}
          />
        );
      })}
      {others.length > 0 && (
        <ActionMenu
          align="start"
          trigger={
            <Button variant="ghost" data-chosen={others.some((facet) => chosenOf(facet).length > 0)}>
              More <ChevronDown />
            </Button>
          }
          groups={() => [others.map((facet) => ({ label: facet.key, items: itemsOf(facet) }))]}
        />
      )}
    </div>
  );
}
