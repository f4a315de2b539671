import { useState, type ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { Loaded } from '#renderer/ui/feedback.tsx';
import { TextInput } from '#renderer/ui/fields.tsx';
import { compareNames, containsText, formatCount, plural } from '#renderer/ui/format.ts';
import list from '#renderer/ui/list.module.css';
import { toggled } from '#renderer/ui/toggled.ts';
import styles from './projects.module.css';

/** A shorter list needs no search box. */
const SEARCH_FROM = 8;

type DatasetChecklistProps = Readonly<{
  chosen: readonly string[];
  onChange: (chosen: string[]) => void;
  isOffered?: (dataset: string) => boolean;
}>;

export function DatasetChecklist({ chosen, onChange, isOffered = () => true }: DatasetChecklistProps): ReactNode {
  const [search, setSearch] = useState('');
  return (
    <fieldset className={styles.checklist}>
      <legend>Input datasets</legend>
      <Loaded query={useCommand('dataset.list', {})}>
        {(all) => {
          const offered = all.filter(({ name }) => isOffered(name)).toSorted((a, b) => compareNames(a.name, b.name));
          const shown = offered.filter(({ name }) => containsText(name, search));
          const names = shown.map(({ name }) => name);
          const hasAll = names.every((name) => chosen.includes(name));
          return (
            <>
              {offered.length >= SEARCH_FROM && (
                <TextInput
                  aria-label="Find a dataset"
                  placeholder="Find a dataset"
                  value={search}
                  onChange={setSearch}
                />
              )}
              <div>
                {shown.length > 2 && (
                  <label className={styles.all}>
                    <input
                      type="checkbox"
                      checked={hasAll}
                      onChange={() =>
                        onChange(
                          hasAll ? chosen.filter((name) => !names.includes(name)) : [...new Set([...chosen, ...names])],
                        )
                      }
                    />
                    {search === '' ? 'Select all' : 'Select all that match'}
                    <small>{formatCount(chosen.length)} chosen</small>
                  </label>
                )}
                {shown.map(({ name, rowCount }) => (
                  <label key={name}>
                    <input
                      type="checkbox"
                      checked={chosen.includes(name)}
                      onChange={() => onChange(toggled(chosen, name))}
                    />
                    <span className={list.text}>{name}</span>
                    <small>{plural(rowCount, 'row')}</small>
                  </label>
                ))}
                {shown.length === 0 && (
                  <p>
                    {offered.length === 0 ? 'No dataset is left to choose. Import a file first.' : 'Nothing matches.'}
                  </p>
                )}
              </div>
            </>
          );
        }}
      </Loaded>
    </fieldset>
  );
}
