import { ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { Badge, Loaded } from '#renderer/ui/feedback.tsx';
import { choicesOf, SelectField } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Drawer } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import {
  notesOn,
  shownRoles,
  sourceRoleLabels,
  type ColumnLineage,
  type LineageStep,
  type TracedAttribute,
} from '#shared/features/lineage.ts';
import styles from './lineage.module.css';
import { nodeIcons } from './node-icons.ts';

/** Longer lists of sources start closed, and so do those deeper than this. */
const [MAX_OPEN_SOURCES, MAX_OPEN_DEPTH] = [4, 3];

type Attributes = ColumnLineage['attributes'];

export function ColumnDrawer({
  dataset,
  initial,
  onClose,
}: {
  dataset: string;
  initial?: string;
  onClose: () => void;
}): ReactNode {
  const [chosen, setChosen] = useState(initial);
  return (
    <Drawer title="Column lineage" onClose={onClose}>
      <Loaded query={useCommand('dataset.describe', { dataset })}>
        {({ attributes }) => {
          const names = attributes.map(({ name }) => name);
          const attribute = names.find((name) => name === chosen) ?? names[0];
          return (
            <div className={styles.trace}>
              <SelectField
                label={`Column of ${dataset}`}
                value={attribute}
                choices={choicesOf(names)}
                onChange={setChosen}
              />
              {attribute !== undefined && <Trace key={attribute} dataset={dataset} attribute={attribute} />}
            </div>
          );
        }}
      </Loaded>
    </Drawer>
  );
}

function Trace(column: { dataset: string; attribute: string }): ReactNode {
  return (
    <Loaded query={useCommand('lineage.column', column)}>
      {({ root, attributes }) =>
        attributes[root] && <Origins traced={attributes[root]} attributes={attributes} depth={0} />
      }
    </Loaded>
  );
}

type BranchProps = Readonly<{ attributes: Attributes; depth: number }>;

function Origins({ traced: { files, steps }, ...branch }: BranchProps & { traced: TracedAttribute }): ReactNode {
  return (
    <ul>
      {files.newest.map(({ name, uri }) => (
        <li key={uri} className={list.inline} title={uri}>
          <nodeIcons.file />
          <span className={list.text}>{name}</span>
        </li>
      ))}
      {files.count > files.newest.length && (
        <li className={list.quiet}>and {plural(files.count - files.newest.length, 'more file')}</li>
      )}
      {steps.map((step) => (
        <Step key={`${step.kind} ${step.name}`} step={step} {...branch} />
      ))}
      {files.count + steps.length === 0 && <li className={list.quiet}>Added by hand</li>}
    </ul>
  );
}

function isSame(ids: readonly number[], others: readonly number[]): boolean {
  return ids.length === others.length && ids.every((id) => others.includes(id));
}

function Step({ step, attributes, depth }: BranchProps & { step: LineageStep }): ReactNode {
  const Icon = nodeIcons[step.kind];
  return (
    <li>
      <p className={list.inline}>
        <Icon />
        <b className={list.text}>{step.name}</b>
        {step.deleted && <Badge>deleted</Badge>}
      </p>
      {shownRoles(step).map((role) => (
        <div key={role} role="group" aria-label={sourceRoleLabels[role]}>
          <h3>{sourceRoleLabels[role]}</h3>
          {notesOn(step, role).map((note) => (
            <p key={note}>
              <small>{note}</small>
            </p>
          ))}
          {role !== 'values' && isSame(step[role], step.values) ? (
            <small>The same {step.values.length === 1 ? 'attribute' : 'attributes'}</small>
          ) : (
            step[role].map(
              (id) =>
                attributes[id] && (
                  <Source
                    key={id}
                    traced={attributes[id]}
                    startsOpen={role === 'values' && step.values.length <= MAX_OPEN_SOURCES && depth < MAX_OPEN_DEPTH}
                    attributes={attributes}
                    depth={depth + 1}
                  />
                ),
            )
          )}
        </div>
      ))}
    </li>
  );
}

function Source({ startsOpen, ...origins }: BranchProps & { traced: TracedAttribute; startsOpen: boolean }): ReactNode {
  const [open, setOpen] = useState(startsOpen);
  const { attribute, dataset, deleted } = origins.traced;
  return (
    <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary title={`${attribute} in ${dataset}`}>
        <ChevronRight />
        <span className={list.text}>
          {attribute} <small>in {dataset}</small>
        </span>
        {deleted && <Badge>deleted</Badge>}
      </summary>
      {open && <Origins {...origins} />}
    </details>
  );
}
