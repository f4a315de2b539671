import { MousePointerClick, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { hasRights } from '#renderer/api/rights.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { EmptyState, Loaded } from '#renderer/ui/feedback.tsx';
import { choicesOf, InlineEdit, SelectField } from '#renderer/ui/fields.tsx';
import { Drawer } from '#renderer/ui/layout.tsx';
import { attempt, showFailure } from '#renderer/ui/toasts.ts';
import type { Property } from '#shared/model.ts';
import type { KeyAndValue } from '#shared/features/property-keys.ts';
import { useCaseQuestion, type AskAboutCase } from './case-question.tsx';
import styles from './properties.module.css';
import { deleteProperty, renameProperty, setProperty } from './property-edits.ts';
import { PropertyForm } from './property-form.tsx';

type PropertiesDrawerProps = Readonly<{
  /** With more than one, the user chooses among them. */
  datasets: readonly string[];
  onClose: () => void;
}>;

export function PropertiesDrawer({ datasets, onClose }: PropertiesDrawerProps): ReactNode {
  const [chosen, setChosen] = useState('');
  const dataset = datasets.includes(chosen) ? chosen : datasets[0];
  return (
    <Drawer title="Properties" onClose={onClose}>
      {dataset === undefined ? (
        <EmptyState icon={MousePointerClick} title="Select a dataset" text="Its properties appear here." />
      ) : (
        <>
          <div className={styles.subject}>
            {datasets.length > 1 ? (
              <SelectField label="Dataset" value={dataset} choices={choicesOf(datasets)} onChange={setChosen} />
            ) : (
              <h3>{dataset}</h3>
            )}
          </div>
          <DatasetProperties key={dataset} dataset={dataset} />
        </>
      )}
    </Drawer>
  );
}

function DatasetProperties({ dataset }: { dataset: string }): ReactNode {
  const { ask, question } = useCaseQuestion();
  return (
    <Loaded query={useCommand('dataset.describe', { dataset })}>
      {(detail) => (
        <>
          {hasRights('curator') && <PropertyForm detail={detail} ask={ask} />}
          {question}
          {detail.properties.length > 0 ? (
            <PropertyTable properties={detail.properties} ask={ask} />
          ) : (
            <p className={styles.none}>
              No properties yet. A property is a key and a value, such as a country or a privacy level, that scripts
              read through <code>property()</code> and <code>metadata()</code>.
            </p>
          )}
        </>
      )}
    </Loaded>
  );
}

function PropertyTable({
  properties,
  ask,
}: Readonly<{ properties: readonly Property[]; ask: AskAboutCase }>): ReactNode {
  async function edit(property: Property, change: Partial<KeyAndValue>): Promise<void> {
    const entry = await ask({ key: property.key, value: property.value, ...change }, property);
    if (entry === null) return;
    if (entry.key === property.key) await setProperty({ ...property, ...entry });
    else await renameProperty(property, entry);
  }

  return (
    <table className={styles.table} aria-label="Properties">
      <thead>
        <tr>
          <th>Object</th>
          <th>Key</th>
          <th>Value</th>
          <td />
        </tr>
      </thead>
      <tbody>
        {properties.map((property) => {
          const { attribute, key, value } = property;
          const name = attribute === null ? key : `${key} on ${attribute}`;
          return (
            <tr key={JSON.stringify([attribute, key])}>
              <td title={attribute ?? property.dataset}>{attribute ?? <i>Dataset</i>}</td>
              <td>
                <InlineEdit
                  needs="curator"
                  label={`Key of ${name}`}
                  value={key}
                  onCommit={(next) => edit(property, { key: next }).catch(showFailure)}
                />
              </td>
              <td>
                <InlineEdit
                  needs="curator"
                  label={`Value of ${name}`}
                  value={value}
                  onCommit={(next) => edit(property, { value: next }).catch(showFailure)}
                />
              </td>
              <td>
                <IconButton
                  needs="curator"
                  icon={Trash2}
                  label={`Delete ${name}`}
                  onClick={() => attempt(deleteProperty(property))}
                />
              </td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
