import { ChevronRight, SquareFunction } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { TextInput } from '#renderer/ui/fields.tsx';
import { containsText } from '#renderer/ui/format.ts';
import { typeIcons } from '#renderer/ui/type-icon.ts';
import type { DataType } from '#shared/data-type.ts';
import type { StepValues } from '#shared/steps/index.ts';
import type { NamedTerm } from '#shared/steps/terms.ts';
import { sayTerm } from '#shared/steps/wording.ts';
import styles from './forms.module.css';
import { isOffered, useInput, type FieldsProps } from './step-input.ts';

/** More attributes than this can be searched. */
const MANY = 12;
const ALL: NamedTerm = { term: '*', name: '' };

type Member = NamedTerm & Readonly<{ label: string; group: string; type?: DataType }>;

/** The columns to keep, in the order in which they are ticked. */
export function ColumnChecklist({ values: { columns }, change }: FieldsProps<StepValues['keep']>): ReactNode {
  const [search, setSearch] = useState('');
  const offered = useInput()
    .columns.filter(isOffered)
    .map(({ term, name, type, table, metadata }): Member => {
      if (!metadata) return { term, name: '', label: name, group: 'Attributes', type };
      const own = { term, name: '', label: metadata, group: 'Metadata' };
      return table === null ? own : { ...own, name: `${table}.${name}`, group: `Metadata of ${table}` };
    });
  const known = new Set([ALL, ...offered].map(({ term }) => term));
  const others = columns
    .filter(({ term }) => !known.has(term))
    .map((item): Member => ({ ...item, label: item.name || sayTerm(item.term), group: 'Others' }));
  const attributes = offered.filter(({ group }) => group === 'Attributes');
  const listed = columns.flatMap((item) => (item.term === ALL.term ? attributes : item));
  const chosen = new Set(listed.map(({ term }) => term));

  function choose(some: readonly Member[], checked: boolean): void {
    const terms = new Set(some.map(({ term }) => term));
    const isAttributes = some.some(({ group }) => group === 'Attributes');
    const current = isAttributes ? listed : columns;
    const rest = current.filter(({ term }) => !terms.has(term));
    // With all of them ticked at once, attributes that a later file brings are kept too.
    const isAll = checked && isAttributes && some.length === attributes.length;
    const next = !checked
      ? rest
      : isAll
        ? [ALL, ...rest]
        : [...current, ...some.filter(({ term }) => !chosen.has(term))];
    change({ columns: next.map(({ term, name }) => ({ term, name })) });
  }

  const members = [...offered, ...others].filter(({ label }) => containsText(label, search));
  return (
    <>
      {attributes.length > MANY && (
        <TextInput
          type="search"
          aria-label="Find a column to keep"
          placeholder="Find a column"
          value={search}
          onChange={setSearch}
        />
      )}
      {[...new Set(members.map(({ group }) => group))].map((title) => (
        <MemberGroup
          key={title}
          title={title}
          members={members.filter(({ group }) => group === title)}
          searching={search !== ''}
          chosen={chosen}
          onChoose={choose}
        />
      ))}
    </>
  );
}

type MemberGroupProps = Readonly<{
  title: string;
  members: readonly Member[];
  searching: boolean;
  chosen: ReadonlySet<string>;
  onChoose: (members: readonly Member[], checked: boolean) => void;
}>;

function MemberGroup({ title, members, searching, chosen, onChoose }: MemberGroupProps): ReactNode {
  const [unfolded, setUnfolded] = useState(!title.startsWith('Metadata of') && members.length <= 2 * MANY);
  const open = unfolded || searching;
  const count = members.filter(({ term }) => chosen.has(term)).length;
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
          {members.map((member, index) => {
            const Icon = member.type ? typeIcons[member.type.kind] : title === 'Others' && SquareFunction;
            return (
              <label key={index} title={member.term}>
                <input
                  type="checkbox"
                  checked={chosen.has(member.term)}
                  onChange={({ target }) => onChoose([member], target.checked)}
                />
                {Icon && <Icon />}
                <span>{member.label}</span>
              </label>
            );
          })}
        </div>
      )}
    </div>
  );
}
