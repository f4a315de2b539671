import { ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { TextInput } from '#renderer/ui/fields.tsx';
import { containsText } from '#renderer/ui/format.ts';
import { typeIcons } from '#renderer/ui/type-icon.ts';
import styles from './builder.module.css';
import type { BuilderColumn } from './columns.ts';
import { isGrouped, termId } from './model.ts';
import { Section, type SectionProps } from './section.tsx';

/** More attributes than this start folded, and can be searched. */
const MANY = 12;

export function ColumnsSection({ model, columns, change }: SectionProps): ReactNode {
  const [search, setSearch] = useState('');
  if (isGrouped(model)) {
    return (
      <Section title="Columns">
        <p className={styles.remark}>A grouped query shows its groups and aggregates.</p>
      </Section>
    );
  }
  const all = [...columns.values()];
  const attributes = all.filter(({ ref }) => !ref.metadata);
  const chosen = new Set(
    [...model.columns, ...(model.allAttributes ? attributes.map(({ ref }) => ref) : [])].map(termId),
  );

  function choose(some: readonly BuilderColumn[], checked: boolean): void {
    const ids = new Set(some.map(({ ref }) => termId(ref)));
    const isChosen = ({ ref }: BuilderColumn): boolean => (ids.has(termId(ref)) ? checked : chosen.has(termId(ref)));
    const allAttributes = attributes.every(isChosen);
    const listed = all.filter((column) => isChosen(column) && (column.ref.metadata || !allAttributes));
    change({ allAttributes, columns: listed.map(({ ref }) => ref) });
  }

  const groups = [null, ...model.joins.map(({ alias }) => alias)].flatMap((table) =>
    [false, true].map((metadata) => ({
      title: `${metadata ? 'Metadata' : 'Attributes'}${table === null ? '' : ` of ${table}`}`,
      startsOpen: table === null && (metadata || attributes.length <= MANY),
      members: all.filter(
        ({ ref, label }) => ref.table === table && ref.metadata === metadata && containsText(label, search),
      ),
    })),
  );
  return (
    <Section title="Columns">
      {(attributes.length > MANY || search !== '') && (
        <TextInput
          type="search"
          aria-label="Find a column to show"
          placeholder="Find a column"
          value={search}
          onChange={setSearch}
        />
      )}
      {groups.map((group) => (
        <ColumnGroup key={group.title} {...group} searching={search !== ''} chosen={chosen} onChoose={choose} />
      ))}
    </Section>
  );
}

type ColumnGroupProps = Readonly<{
  title: string;
  members: readonly BuilderColumn[];
  startsOpen: boolean;
  searching: boolean;
  chosen: ReadonlySet<string>;
  onChoose: (columns: readonly BuilderColumn[], checked: boolean) => void;
}>;

function ColumnGroup({ title, members, startsOpen, searching, chosen, onChoose }: ColumnGroupProps): ReactNode {
  const [unfolded, setUnfolded] = useState(startsOpen);
  if (members.length === 0) return null;
  const open = unfolded || searching;
  const count = members.filter(({ ref }) => chosen.has(termId(ref))).length;
  return (
    <div role="group" aria-label={title} className={styles.group}>
      <div>
        <input
          type="checkbox"
          aria-label={`All ${title}`}
          checked={count === members.length}
          onChange={({ target }) => onChoose(members, target.checked)}
        />
        <button type="button" aria-expanded={open} onClick={() => setUnfolded(!open)}>
          <span>{title}</span>
          <small>
            {count} of {members.length}
          </small>
          <ChevronRight />
        </button>
      </div>
      {open && (
        <div className={styles.members}>
          {members.map((column) => {
            const Icon = typeIcons[column.type.kind];
            return (
              <label key={column.spelling} title={column.spelling}>
                <input
                  type="checkbox"
                  checked={chosen.has(termId(column.ref))}
                  onChange={({ target }) => onChoose([column], target.checked)}
                />
                {!column.ref.metadata && <Icon />}
                <span>{column.label}</span>
              </label>
            );
          })}
        </div>
      )}
    </div>
  );
}
