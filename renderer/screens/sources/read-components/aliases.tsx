import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '#renderer/ui/button.tsx';
import { choicesOf, Select } from '#renderer/ui/fields.tsx';
import type { FormProps } from './component-form.tsx';
import styles from './read-components.module.css';

/** Columns that only some files have, each of which may be another's under a different name. */
export function Aliases({ yaml, edit, preview }: FormProps): ReactNode {
  const aliases = yaml.keys(['aliases']).map((name) => ({ name, others: yaml.texts(['aliases', name]) }));
  const { columns = [], sampled = 0 } = preview ?? {};
  const drifting = columns.flatMap((column) => {
    // Two columns that stand in one file are not the same.
    const candidates = columns.filter(({ files }) => !files.some((file) => column.files.includes(file)));
    return candidates.length === 0 ? [] : [{ ...column, candidates: candidates.map(({ name }) => name) }];
  });
  if (aliases.length + drifting.length === 0) return null;
  const merge = (name: string, into: string): void =>
    edit((fresh) => {
      const others = [...fresh.texts(['aliases', into]), name, ...fresh.texts(['aliases', name])];
      return fresh.set(['aliases', into], others).set(['aliases', name], undefined);
    });
  return (
    <fieldset className={styles.group}>
      <legend>Columns that differ between files</legend>
      {aliases.map(({ name, others }) => (
        <div key={name} className={styles.alias}>
          <span>
            {others.join(', ')} <small>read as</small> {name}
          </span>
          <IconButton
            icon={X}
            label={`Remove the aliases of ${name}`}
            onClick={() => edit((fresh) => fresh.set(['aliases', name], undefined))}
          />
        </div>
      ))}
      {drifting.map(({ name, files, candidates }) => (
        <div key={name} className={styles.alias}>
          <span title={name}>
            {name}{' '}
            <small>
              in {files.length} of {sampled}
            </small>
          </span>
          <Select
            aria-label={`${name} is the same as`}
            value={undefined}
            placeholder="Same as…"
            choices={choicesOf(candidates)}
            onChange={(into) => merge(name, into)}
          />
        </div>
      ))}
    </fieldset>
  );
}
