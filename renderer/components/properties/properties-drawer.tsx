import { MousePointerClick, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { hasRights } from '#renderer/api/rights.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { EmptyState, Loaded } from '#renderer/ui/feedback.tsx';
import { choicesOf, InlineEdit, SelectField } from '#renderer/ui/fields.tsx';
import { formatCount } from '#renderer/ui/format.ts';
import { Drawer } from '#renderer/ui/layout.tsx';
import { attempt, showFailure } from '#renderer/ui/toasts.ts';
import { objectId, type PropertyObject } from '#shared/features/bulk-properties.ts';
import type { KeyAndValue } from '#shared/features/property-keys.ts';
import { groupBy } from '#shared/group-by.ts';
import type { Property } from '#shared/model.ts';
import { useCaseQuestion, type AskAboutCase } from './case-question.tsx';
import styles from './properties.module.css';
import { countObjects, deleteProperties, renameProperty, setProperty } from './property-edits.ts';
import { PropertyForm } from './property-form.tsx';

/** A longer value gets the drawer's whole width. */
const SHORT_VALUE = 20;
const MAX_LISTED_VALUES = 5;

type PropertiesDrawerProps = Readonly<{
  /** With more than one, the user chooses among them. */
  datasets: readonly string[];
  onClose: () => void;
}>;

/** For the datasets that a page shows or a script reads, one at a time. */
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

type SelectionDrawerProps = Readonly<{ objects: readonly PropertyObject[]; onClose: () => void }>;

/** For the datasets or attributes that are selected in a list, all at once. */
export function SelectionDrawer({ objects, onClose }: SelectionDrawerProps): ReactNode {
  const [first] = objects;
  return (
    <Drawer title="Properties" onClose={onClose}>
      {first === undefined ? (
        <EmptyState icon={MousePointerClick} title="Select one or several" text="Their properties appear here." />
      ) : (
        <>
          <div className={styles.subject}>
            <h3>{objects.length > 1 ? countObjects(objects) : (first.attribute ?? first.dataset)}</h3>
          </div>
          {objects.length === 1 && first.attribute === null ? (
            <DatasetProperties key={first.dataset} dataset={first.dataset} />
          ) : (
            <ObjectProperties objects={objects} />
          )}
        </>
      )}
    </Drawer>
  );
}

function DatasetProperties({ dataset }: { dataset: string }): ReactNode {
  const { ask, question } = useCaseQuestion();
  const [attribute, setAttribute] = useState<string | null>(null);
  return (
    <Loaded query={useCommand('dataset.describe', { dataset })}>
      {({ attributes, properties }) => (
        <>
          {hasRights('curator') && (
            <PropertyForm objects={[{ dataset, attribute }]} existing={properties} ask={ask}>
              <SelectField
                label="Object"
                value={attribute}
                choices={[
                  { value: null, label: `Dataset: ${dataset}` },
                  ...choicesOf(attributes.map(({ name }) => name)),
                ]}
                onChange={setAttribute}
              />
            </PropertyForm>
          )}
          {question}
          {properties.length === 0 && <NoProperties />}
          {Array.from(
            groupBy(properties, (property) => property.attribute),
            ([name, own]) => (
              <div key={name ?? ''} className={styles.object}>
                <h4>{name ?? 'Dataset'}</h4>
                <PropertyList properties={own} ask={ask} />
              </div>
            ),
          )}
        </>
      )}
    </Loaded>
  );
}

function ObjectProperties({ objects }: Pick<SelectionDrawerProps, 'objects'>): ReactNode {
  const { ask, question } = useCaseQuestion();
  const ids = new Set(objects.map(objectId));
  return (
    <Loaded query={useCommand('property.list', {})}>
      {(all) => {
        const properties = all.filter((property) => ids.has(objectId(property)));
        return (
          <>
            {hasRights('curator') && <PropertyForm objects={objects} existing={properties} ask={ask} />}
            {question}
            {properties.length === 0 ? (
              <NoProperties />
            ) : (
              <div className={styles.object}>
                {objects.length === 1 ? (
                  <PropertyList properties={properties} ask={ask} />
                ) : (
                  <KeySummaries properties={properties} total={objects.length} />
                )}
              </div>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function NoProperties(): ReactNode {
  return (
    <p className={styles.none}>
      No properties yet. A property is a key and a value, such as a country or a privacy level, that scripts read
      through <code>property()</code> and <code>metadata()</code>.
    </p>
  );
}

function PropertyList({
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
    <ul>
      {properties.map((property) => {
        const { attribute, key, value } = property;
        const name = attribute === null ? key : `${key} on ${attribute}`;
        return (
          <li key={key} className={styles.property} data-long={value.length > SHORT_VALUE}>
            <InlineEdit
              needs="curator"
              label={`Key of ${name}`}
              value={key}
              onCommit={(next) => edit(property, { key: next }).catch(showFailure)}
            />
            <InlineEdit
              wraps
              needs="curator"
              label={`Value of ${name}`}
              value={value}
              onCommit={(next) => edit(property, { value: next }).catch(showFailure)}
            />
            <IconButton
              needs="curator"
              icon={Trash2}
              label={`Delete ${name}`}
              onClick={() => attempt(deleteProperties([property]))}
            />
          </li>
        );
      })}
    </ul>
  );
}

/** Each key that any of the objects has, with its commonest values. */
function KeySummaries({ properties, total }: Readonly<{ properties: readonly Property[]; total: number }>): ReactNode {
  return (
    <ul>
      {Array.from(
        groupBy(properties, ({ key }) => key),
        ([key, holders]) => {
          const values = [...groupBy(holders, ({ value }) => value)].sort(([, a], [, b]) => b.length - a.length);
          return (
            <li key={key} className={styles.summary}>
              <b>{key}</b>
              <small>
                {holders.length === total ? 'on all' : `on ${formatCount(holders.length)} of ${formatCount(total)}`}
              </small>
              <IconButton
                needs="curator"
                icon={Trash2}
                label={`Delete ${key} from ${countObjects(holders)}`}
                onClick={() => attempt(deleteProperties(holders))}
              />
              {values.slice(0, MAX_LISTED_VALUES).map(([value, { length }]) => (
                <p key={value}>
                  {value} {values.length > 1 && <small>{formatCount(length)}</small>}
                </p>
              ))}
              {values.length > MAX_LISTED_VALUES && (
                <p>
                  <small>and {formatCount(values.length - MAX_LISTED_VALUES)} more</small>
                </p>
              )}
            </li>
          );
        },
      )}
    </ul>
  );
}
