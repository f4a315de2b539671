import { Ellipsis, ListRestart, Plus, Tags, TriangleAlert, Upload } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call, host } from '#renderer/api/connection.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { Banner } from '#renderer/ui/banner.tsx';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { EmptyState, Loaded } from '#renderer/ui/feedback.tsx';
import { choicesOf, SearchInput, Select } from '#renderer/ui/fields.tsx';
import { formatCount, plural } from '#renderer/ui/format.ts';
import { Spacer, StatusBar, Toolbar } from '#renderer/ui/layout.tsx';
import { Menu, MenuItem, PickerButton } from '#renderer/ui/menu.tsx';
import { AttributesPicker } from '#renderer/ui/picker.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import { toggled } from '#renderer/ui/toggled.ts';
import { percent, type CategoryTotals, type TaxonomyInfo } from '#shared/features/categorization.ts';
import type { FileRef } from '#shared/features/import.ts';
import type { ProjectSettings } from '#shared/features/project-kinds.ts';
import type { ProjectDetail } from '#shared/model.ts';
import { listNames } from '#shared/names.ts';
import type { KindTabProps } from '../kind-tab-props.ts';
import { canChange } from '../can-change.ts';
import styles from './categorization.module.css';
import { CategoryTree } from './category-tree.tsx';
import { changeTaxonomy, countCategories, LoadDialog, PathDialog } from './taxonomy-dialogs.tsx';

type OpenDialog = Readonly<{ kind: 'add' | 'rename'; start: string } | { kind: 'load'; file: FileRef }>;

export function CategoriesTab({ project }: KindTabProps): ReactNode {
  const taxonomy = useCommand('taxonomy.get', { project: project.name });
  return (
    <>
      <Settings project={project} />
      <Loaded query={taxonomy}>{(info) => <Categories project={project} taxonomy={info} />}</Loaded>
    </>
  );
}

function Settings({ project }: { project: ProjectDetail }): ReactNode {
  const { name, settings } = project;
  const { ignore, labelAttribute } = settings;
  const all = useCommand('project.attributes', { project: name }).data?.map((one) => one.name) ?? [];
  const learnable = all.filter((one) => one !== labelAttribute);
  const configure = (change: Partial<ProjectSettings>): void =>
    attempt(call('project.configure', { project: name, settings: change }));
  const disabled = !canChange(project);
  return (
    <Toolbar>
      <label className={styles.setting}>
        Labels from
        <Select
          disabled={disabled}
          value={labelAttribute}
          choices={[{ value: null, label: 'Hand labels only' }, ...choicesOf(all)]}
          onChange={(chosen) => configure({ labelAttribute: chosen })}
        />
      </label>
      <label className={styles.setting}>
        Learn from
        <AttributesPicker
          label="Attributes to learn from"
          trigger={
            <PickerButton
              disabled={disabled}
              text={learnable.filter((one) => !ignore.includes(one)).join(', ')}
              placeholder="Nothing"
            />
          }
          attributes={learnable}
          isChecked={(one) => !ignore.includes(one)}
          onToggle={(one) => configure({ ignore: toggled(ignore, one) })}
        />
      </label>
    </Toolbar>
  );
}

function Categories({
  project: { name, output },
  taxonomy,
}: {
  project: ProjectDetail;
  taxonomy: TaxonomyInfo;
}): ReactNode {
  const { paths, isFromLabels } = taxonomy;
  const [search, setSearch] = useState('');
  const [totalled, setTotalled] = useState<string>();
  const [dialog, setDialog] = useState<OpenDialog | null>(null);
  const query = useCommand(
    'categories.totals',
    { project: name, total: totalled },
    { enabled: output !== null, live: true },
  );
  const totals = query.data;
  if (query.isError && totalled !== undefined) setTotalled(undefined);

  async function pickFile(): Promise<void> {
    const [file] = await host().pickFiles();
    if (file) setDialog({ kind: 'load', file });
  }

  const buttons = (
    <>
      <Button needs="curator" icon={Upload} onClick={() => attempt(pickFile())}>
        Load a taxonomy
      </Button>
      <Button needs="curator" icon={Plus} onClick={() => setDialog({ kind: 'add', start: '' })}>
        Add a category
      </Button>
    </>
  );
  const close = (): void => setDialog(null);
  return (
    <>
      {paths.length === 0 ? (
        <EmptyState
          icon={Tags}
          title="No categories yet"
          text="Load a file that has a column for each tier. Without one, the categories are taken from the labels."
        >
          {buttons}
        </EmptyState>
      ) : (
        <>
          {totals && <Figures totals={totals} />}
          <UnusedLabels project={name} taxonomy={taxonomy} />
          <Toolbar>
            <SearchInput label="Search categories" value={search} onChange={setSearch} />
            {totals && totals.numericAttributes.length > 0 && (
              <Select
                aria-label="Attribute to total"
                value={totalled}
                choices={[
                  { value: undefined, label: 'No total' },
                  ...totals.numericAttributes.map((value) => ({ value, label: `Total ${value}` })),
                ]}
                onChange={setTotalled}
              />
            )}
            <Spacer />
            {buttons}
            {!isFromLabels && (
              <Menu trigger={<IconButton needs="curator" icon={Ellipsis} label="More for the taxonomy" />}>
                <MenuItem
                  icon={ListRestart}
                  onSelect={() =>
                    attempt(changeTaxonomy(name, { kind: 'restore', categories: null }, 'Dropped the taxonomy'))
                  }
                >
                  Take the categories from the labels
                </MenuItem>
              </Menu>
            )}
          </Toolbar>
          <CategoryTree
            paths={paths}
            totals={totals}
            totalled={totalled}
            search={search}
            onAction={(kind, path) =>
              kind === 'remove'
                ? attempt(changeTaxonomy(name, { kind, path }, `Removed ${path}`))
                : setDialog({ kind, start: path })
            }
          />
          <StatusBar>
            {countCategories(paths.length)}
            {isFromLabels && ', taken from the labels'}
            <Spacer />
            {totals && totals.learntFrom.length > 0 && `The last run learnt from ${listNames(totals.learntFrom)}`}
          </StatusBar>
        </>
      )}
      {dialog &&
        (dialog.kind === 'load' ? (
          <LoadDialog project={name} file={dialog.file} onClose={close} />
        ) : (
          <PathDialog project={name} {...dialog} onClose={close} />
        ))}
    </>
  );
}

function Figures({ totals: { accuracy, all, uncategorized } }: { totals: CategoryTotals }): ReactNode {
  const figures = [
    [
      accuracy === null ? 'Accuracy is not known yet' : `Cross-validated accuracy, on ${plural(all.tested, 'label')}`,
      accuracy === null ? '–' : percent(accuracy, 1),
    ],
    ['Verified', formatCount(all.verified)],
    ['Predicted', formatCount(all.predicted)],
    ...(uncategorized > 0 ? [['Without a category', formatCount(uncategorized)]] : []),
  ];
  return (
    <dl className={styles.figures}>
      {figures.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function UnusedLabels({ project, taxonomy: { unusedLabels } }: { project: string; taxonomy: TaxonomyInfo }): ReactNode {
  const labelsThat = (isAmbiguous: boolean): string[] =>
    unusedLabels.filter((one) => one.isAmbiguous === isAmbiguous).map(({ label }) => label);
  const [unknown, ambiguous] = [labelsThat(false), labelsThat(true)];
  if (unusedLabels.length === 0) return null;
  const add = (): void =>
    attempt(changeTaxonomy(project, { kind: 'add', paths: unknown }, `Added ${countCategories(unknown.length)}`));
  return (
    <Banner
      tone="warn"
      icon={TriangleAlert}
      label="Unused labels"
      actions={
        unknown.length > 0 && (
          <Button needs="curator" onClick={add}>
            Add to the taxonomy
          </Button>
        )
      }
    >
      The labels of{' '}
      {plural(
        unusedLabels.reduce((sum, { rowCount }) => sum + rowCount, 0),
        'row',
      )}{' '}
      are not used.
      {unknown.length > 0 && ` Not in the taxonomy: ${listNames(unknown)}.`}
      {ambiguous.length > 0 && ` Under several parents: ${listNames(ambiguous)}.`}
    </Banner>
  );
}
