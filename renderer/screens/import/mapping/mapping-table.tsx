import { Plus } from 'lucide-react';
import { lazy, Suspense, useState, type ReactNode } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { Badge } from '#renderer/ui/feedback.tsx';
import { TextInput } from '#renderer/ui/fields.tsx';
import { typeIcons } from '#renderer/ui/type-icon.ts';
import { typeName, type DataType } from '#shared/data-type.ts';
import styles from '../card.module.css';
import type { FormulaInputProps } from './formula-input.tsx';

const LazyFormula = lazy(async () => ({ default: (await import('./formula-input.tsx')).FormulaInput }));

export function Formula(props: FormulaInputProps): ReactNode {
  return (
    <Suspense>
      <LazyFormula {...props} />
    </Suspense>
  );
}

/** A new attribute has no type until a file has given it one. */
export type MappedAttribute = Readonly<{ name: string; type?: DataType; isNew: boolean; required?: boolean }>;

type MappingTableProps = Readonly<{
  attributes: readonly MappedAttribute[];
  keyAttributes: readonly string[];
  /** The two cells that say what fills an attribute. */
  cellsOf: (attribute: string) => readonly [source: ReactNode, detail: ReactNode];
  detailLabel: string;
  onAdd: (attribute: string) => void;
}>;

export function MappingTable({ attributes, keyAttributes, cellsOf, detailLabel, onAdd }: MappingTableProps): ReactNode {
  return (
    <div className={styles.card}>
      <table className={styles.mapping} aria-label="Mapping">
        <thead>
          <tr>
            <th>Attribute</th>
            <th>Filled from</th>
            <th>{detailLabel}</th>
          </tr>
        </thead>
        <tbody>
          {attributes.map(({ name, type, isNew, required }) => {
            const Icon = typeIcons[type?.kind ?? 'null'];
            const [source, detail] = cellsOf(name);
            return (
              <tr key={name}>
                <td>
                  <span className={styles.attribute} title={type ? `${name}: ${typeName(type)}` : name}>
                    <Icon />
                    <span>{name}</span>
                    {keyAttributes.includes(name) && <Badge tone="accent">Key</Badge>}
                    {required && <Badge>Required</Badge>}
                    {isNew && <Badge tone="good">New</Badge>}
                  </span>
                </td>
                <td>{source}</td>
                <td>{detail}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
      <AddName label="New attribute" action="Add" taken={attributes.map(({ name }) => name)} onAdd={onAdd} />
    </div>
  );
}

type AddNameProps = Readonly<{
  label: string;
  action: string;
  taken: readonly string[];
  onAdd: (name: string) => void;
}>;

export function AddName({ label, action, taken, onAdd }: AddNameProps): ReactNode {
  const [typed, setTyped] = useState('');
  const wanted = typed.trim();
  const canAdd = wanted !== '' && !taken.some((name) => name.toLowerCase() === wanted.toLowerCase());
  function add(): void {
    if (!canAdd) return;
    onAdd(wanted);
    setTyped('');
  }
  return (
    <div className={styles.add}>
      <TextInput
        aria-label={label}
        placeholder={label}
        value={typed}
        onChange={setTyped}
        onKeyDown={({ key }) => key === 'Enter' && add()}
      />
      <Button icon={Plus} disabled={!canAdd} onClick={add}>
        {action}
      </Button>
    </div>
  );
}

/** The dataset's attributes, then those of the other names that it lacks. */
export function withNewAttributes(
  known: readonly Omit<MappedAttribute, 'isNew'>[],
  others: readonly Pick<MappedAttribute, 'name' | 'type'>[],
): MappedAttribute[] {
  const all = new Map<string, MappedAttribute>(known.map((one) => [one.name, { ...one, isNew: false }]));
  for (const one of others) if (!all.has(one.name)) all.set(one.name, { ...one, isNew: true });
  return [...all.values()];
}
