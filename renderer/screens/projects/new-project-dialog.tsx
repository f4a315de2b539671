import { useQueries } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { commandQuery } from '#renderer/api/use-command.ts';
import { navigate } from '#renderer/navigation/route.ts';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { Checkbox, choicesOf, Field, Select, SelectField, TextField } from '#renderer/ui/fields.tsx';
import { toggled } from '#renderer/ui/toggled.ts';
import { projectKind, projectKinds, type ProjectKind } from '#shared/features/project-kinds.ts';
import { isSystemAttribute } from '#shared/language/hidden-columns.ts';
import { looseName } from '#shared/names.ts';
import { DatasetChecklist } from './dataset-checklist.tsx';
import styles from './projects.module.css';

const kindChoices = projectKind.options.map((value) => ({ value, label: projectKinds[value].label }));

/** The unified attributes that a new project would have. */
function useAttributes(inputs: readonly string[]): string[] {
  const names = useQueries({ queries: inputs.map((dataset) => commandQuery('dataset.describe', { dataset })) })
    .flatMap(({ data }) => data?.attributes ?? [])
    .map(({ name }) => name)
    .filter((name) => !isSystemAttribute(name));
  const spellings = new Map(names.toReversed().map((name) => [looseName(name), name]));
  return [...new Set(names.map((name) => spellings.get(looseName(name)) ?? name))];
}

export function NewProjectDialog({
  inputs: selected,
  onClose,
}: {
  inputs: readonly string[];
  onClose: () => void;
}): ReactNode {
  const [name, setName] = useState('');
  const [kind, setKind] = useState<ProjectKind>('schema-mapping');
  const [inputs, setInputs] = useState([...selected]);
  const [ignored, setIgnored] = useState<string[]>([]);
  const [acrossSources, setAcrossSources] = useState(false);
  const [label, setLabel] = useState<string | null>(null);
  const { purpose, settings: offered } = projectKinds[kind];
  const attributes = useAttributes(offered.length > 0 ? inputs : []);
  const offersAcross = offered.includes('acrossSources') && inputs.length > 1;
  const labelAttribute = offered.includes('labelAttribute') ? (attributes.find((one) => one === label) ?? null) : null;
  const others = attributes.filter((one) => one !== labelAttribute);
  return (
    <FormDialog
      title="New project"
      submitLabel="Create project"
      canSubmit={name.trim() !== '' && inputs.length > 0}
      onClose={onClose}
      onSubmit={async () => {
        const ignore = others.filter((one) => ignored.includes(one));
        const settings = { ignore, acrossSources: offersAcross && acrossSources, labelAttribute };
        const project = await call('project.create', { name: name.trim(), kind, inputs, settings });
        navigate({ section: 'projects', name: project.name });
      }}
    >
      <TextField label="Name" value={name} onChange={setName} />
      <Field label="Kind">
        {(id) => (
          <>
            <Select id={id} value={kind} choices={kindChoices} onChange={setKind} />
            <small className={styles.purpose}>{purpose}</small>
          </>
        )}
      </Field>
      <DatasetChecklist chosen={inputs} onChange={setInputs} />
      {offersAcross && (
        <Checkbox checked={acrossSources} onChange={setAcrossSources}>
          Match across datasets only: each is free of duplicates itself
        </Checkbox>
      )}
      {offered.includes('labelAttribute') && attributes.length > 0 && (
        <SelectField<string | null>
          label="Label attribute"
          value={labelAttribute}
          choices={[{ value: null, label: 'None: label by hand' }, ...choicesOf(attributes)]}
          onChange={setLabel}
        />
      )}
      {others.length > 0 && (
        <fieldset className={styles.ignored}>
          <legend>Attributes to ignore, such as IDs</legend>
          {others.map((attribute) => (
            <Checkbox
              key={attribute}
              checked={ignored.includes(attribute)}
              onChange={() => setIgnored(toggled(ignored, attribute))}
            >
              {attribute}
            </Checkbox>
          ))}
        </fieldset>
      )}
    </FormDialog>
  );
}
