import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { SelectField, TextField } from '#renderer/ui/fields.tsx';
import type { ProjectDetail } from '#shared/model.ts';
import { mappingRule, type MappingRule, type UnifiedDefinition } from '#shared/features/projects.ts';
import { editSchema } from './schema-edit.ts';

export const ruleLabels: Readonly<Record<MappingRule, Readonly<{ short: string; long: string }>>> = {
  first: { short: 'first', long: 'Take the first that is not empty' },
  join: { short: 'joined', long: 'Join them as text' },
  array: { short: 'array', long: 'Keep them all in an array' },
};

type AttributeDialogProps = Readonly<{ project: ProjectDetail; attribute: UnifiedDefinition; onClose: () => void }>;

export function AttributeDialog({ project, attribute, onClose }: AttributeDialogProps): ReactNode {
  const names = project.unifiedAttributes.map(({ name }) => name);
  const [rule, setRule] = useState(attribute.rule);
  const [separator, setSeparator] = useState(attribute.separator);
  const [position, setPosition] = useState(names.indexOf(attribute.name));
  const places = ['First', ...names.filter((name) => name !== attribute.name).map((name) => `After ${name}`)];
  const change = { project: project.name, unified: attribute.name, rule, separator, position };
  return (
    <FormDialog
      title={`Rule and place of ${attribute.name}`}
      submitLabel="Save"
      canSubmit
      onClose={onClose}
      onSubmit={() =>
        editSchema(project.name, `Changed ${attribute.name}`, () => call('project.changeAttribute', change))
      }
    >
      <SelectField
        label="When an input maps several attributes here"
        value={rule}
        choices={mappingRule.options.map((value) => ({ value, label: ruleLabels[value].long }))}
        onChange={setRule}
      />
      {rule === 'join' && (
        <TextField
          label={separator === ' ' ? 'Separator (a space)' : 'Separator'}
          value={separator}
          maxLength={100}
          placeholder="None"
          onChange={setSeparator}
        />
      )}
      <SelectField
        label="Place"
        value={position}
        choices={places.map((label, value) => ({ value, label }))}
        onChange={setPosition}
      />
    </FormDialog>
  );
}
