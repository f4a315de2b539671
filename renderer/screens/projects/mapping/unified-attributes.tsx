import { ArrowDown, ArrowUp, Ellipsis, Plus, SlidersHorizontal, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { Badge } from '#renderer/ui/feedback.tsx';
import { InlineEdit, TextInput } from '#renderer/ui/fields.tsx';
import { containsText } from '#renderer/ui/format.ts';
import { Drawer } from '#renderer/ui/layout.tsx';
import { Menu, MenuItem, MenuSeparator } from '#renderer/ui/menu.tsx';
import { attempt, offerUndo, showFailure } from '#renderer/ui/toasts.ts';
import { typeName } from '#shared/data-type.ts';
import { changeDraft } from '#renderer/components/editor/use-draft.ts';
import { renameColumn } from '#shared/language/renames.ts';
import type { ProjectDetail } from '#shared/model.ts';
import { canChange } from '../can-change.ts';
import styles from '../projects.module.css';
import { AttributeDialog, ruleLabels } from './attribute-dialog.tsx';
import { editSchema } from './schema-edit.ts';

type Attribute = ProjectDetail['unifiedAttributes'][number];

/** The command carries the name into the saved scripts, and this into their drafts. */
async function renameEverywhere(name: string, from: string, to: string): Promise<void> {
  await call('project.renameAttribute', { project: name, unified: from, name: to });
  const project = await call('project.describe', { project: name });
  for (const inputScript of [undefined, ...project.inputScripts.map(({ id }) => id)])
    await changeDraft({ project, inputScript }, (script) => renameColumn(script, from, to) ?? script);
}

async function rename(project: string, from: string, typed: string): Promise<void> {
  const to = typed.trim().normalize();
  await renameEverywhere(project, from, to);
  offerUndo(`Renamed ${from} to ${to}`, () => renameEverywhere(project, to, from));
}

export function UnifiedAttributes({ project, search }: { project: ProjectDetail; search: string }): ReactNode {
  const { mappings, unifiedAttributes } = project;
  const [open, setOpen] = useState<Attribute | null>(null);
  const feeding = new Map(unifiedAttributes.map(({ name }) => [name, [] as string[]]));
  for (const { unified, dataset } of mappings) if (unified !== null) feeding.get(unified)?.push(dataset);
  return (
    <Drawer title="Unified attributes">
      {canChange(project) && <NewAttribute project={project.name} />}
      <p className={styles.about}>
        {canChange(project) && 'Click a name to change it. '}The count says how many inputs fill the attribute.
      </p>
      <ul className={styles.unified}>
        {unifiedAttributes
          .filter(({ name }) => containsText(name, search))
          .map((attribute) => (
            <AttributeRow
              key={attribute.id}
              project={project}
              attribute={attribute}
              feeds={feeding.get(attribute.name) ?? []}
              onOpen={() => setOpen(attribute)}
            />
          ))}
      </ul>
      {open && <AttributeDialog project={project} attribute={open} onClose={() => setOpen(null)} />}
    </Drawer>
  );
}

function NewAttribute({ project }: { project: string }): ReactNode {
  const [typed, setTyped] = useState('');
  const name = typed.trim();
  return (
    <form
      className={styles.adding}
      onSubmit={(event) => {
        event.preventDefault();
        const adding = editSchema(project, `Added ${name}`, () => call('project.addAttribute', { project, name }));
        attempt(adding.then(() => setTyped((now) => (now === typed ? '' : now))));
      }}
    >
      <TextInput
        aria-label="New unified attribute"
        placeholder="New unified attribute"
        value={typed}
        onChange={setTyped}
      />
      <Button type="submit" icon={Plus} disabled={name === ''}>
        Add
      </Button>
    </form>
  );
}

type AttributeRowProps = Readonly<{
  project: ProjectDetail;
  attribute: Attribute;
  /** The input of each attribute that is mapped to it. */
  feeds: readonly string[];
  onOpen: () => void;
}>;

function AttributeRow({ project: detail, attribute, feeds, onOpen }: AttributeRowProps): ReactNode {
  const { name: project, inputs, unifiedAttributes } = detail;
  const disabled = !canChange(detail);
  const { name, type, rule } = attribute;
  const filling = new Set(feeds);
  const missing = inputs.filter((input) => !filling.has(input));
  const place = unifiedAttributes.indexOf(attribute);
  const moveTo = (position: number): void =>
    attempt(
      editSchema(project, `Moved ${name}`, () => call('project.changeAttribute', { project, unified: name, position })),
    );
  const remove = (): void =>
    attempt(editSchema(project, `Deleted ${name}`, () => call('project.deleteAttribute', { project, unified: name })));
  return (
    <li>
      <InlineEdit
        readOnly={disabled}
        label={`Rename ${name}`}
        value={name}
        onCommit={(next) => rename(project, name, next.trim()).catch(showFailure)}
      />
      {(rule !== 'first' || filling.size < feeds.length) && (
        <button
          type="button"
          aria-label={`Rule of ${name}: ${ruleLabels[rule].short}`}
          title={ruleLabels[rule].long}
          disabled={disabled}
          onClick={onOpen}
        >
          <Badge tone="accent">{ruleLabels[rule].short}</Badge>
        </button>
      )}
      {feeds.length > 0 && <small>{typeName(type)}</small>}
      <span title={missing.length > 0 ? `Null for rows from ${missing.join(', ')}` : 'Mapped from every input'}>
        <Badge tone={missing.length > 0 ? 'neutral' : 'good'}>
          {filling.size} of {inputs.length}
        </Badge>
      </span>
      <Menu trigger={<IconButton needs="curator" disabled={disabled} icon={Ellipsis} label={`Options for ${name}`} />}>
        <MenuItem icon={SlidersHorizontal} onSelect={onOpen}>
          Rule and place…
        </MenuItem>
        <MenuItem icon={ArrowUp} disabled={place === 0} onSelect={() => moveTo(place - 1)}>
          Move up
        </MenuItem>
        <MenuItem icon={ArrowDown} disabled={place === unifiedAttributes.length - 1} onSelect={() => moveTo(place + 1)}>
          Move down
        </MenuItem>
        <MenuSeparator />
        <MenuItem icon={Trash2} onSelect={remove}>
          Delete
        </MenuItem>
      </Menu>
    </li>
  );
}
