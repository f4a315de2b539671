import { ListChecks } from 'lucide-react';
import { VisuallyHidden } from 'radix-ui';
import { useMemo, useState, type ComponentProps, type ReactNode } from 'react';
import { hasRights } from '#renderer/api/rights.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { RowsPanel } from '#renderer/components/grid/rows-panel.tsx';
import { useArrangedRows } from '#renderer/components/grid/use-arranged-rows.ts';
import { navigate, rulesRoute, useRoute } from '#renderer/navigation/route.ts';
import type { MenuAction } from '#renderer/ui/action-menu.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Badge, Note } from '#renderer/ui/feedback.tsx';
import type { DatasetDetail } from '#shared/model.ts';
import { fileNameOf, listNames } from '#shared/names.ts';
import type { FailuresSource, View } from '#shared/view.ts';
import { RuleDialog } from './rule-dialog.tsx';
import { RulesDrawer } from './rules-drawer.tsx';
import styles from './rules.module.css';

type Rules = Readonly<{
  /** For the button that opens the drawer: how many rules do not hold. */
  badge: ReactNode;
  drawer: ReactNode;
  menuOf: (attribute: string) => MenuAction[];
  dialog: ReactNode;
}>;

type Editing = Pick<ComponentProps<typeof RuleDialog>, 'attribute' | 'rule'>;

/** All that a dataset's page shows of its rules. */
export function useRules(detail: DatasetDetail, onCloseDrawer: () => void): Rules {
  const { name: dataset, writeIndex } = detail.summary;
  const rules = useCommand('rule.list', { dataset }).data ?? [];
  const opened = useRoute((route) => route.rule);
  const [editing, setEditing] = useState<Editing | null>(null);
  const broken = rules.filter(({ state }) => state === 'failed' || state === 'warned');
  const showDrawer = (): void => navigate(rulesRoute(dataset));
  return {
    badge: broken.length > 0 && (
      <Badge tone={broken.some(({ state }) => state === 'failed') ? 'bad' : 'warn'}>
        {broken.length}
        <VisuallyHidden.Root> failing</VisuallyHidden.Root>
      </Badge>
    ),
    drawer: (
      <RulesDrawer
        {...{ dataset, writeIndex }}
        onAdd={() => setEditing({})}
        onEdit={(rule) => setEditing({ rule })}
        onClose={onCloseDrawer}
      />
    ),
    menuOf: (attribute) =>
      hasRights('curator') ? [{ label: 'Add rule…', icon: ListChecks, onSelect: () => setEditing({ attribute }) }] : [],
    dialog: editing ? (
      <RuleDialog detail={detail} {...editing} onSaved={showDrawer} onClose={() => setEditing(null)} />
    ) : (
      opened !== undefined && (
        <FailingRows
          key={opened}
          dataset={dataset}
          rule={opened}
          isRefused={rules.some(({ name, isRefused }) => name === opened && isRefused)}
          onClose={showDrawer}
        />
      )
    ),
  };
}

type FailingRowsProps = Readonly<{ dataset: string; rule: string; isRefused: boolean; onClose: () => void }>;

function FailingRows({ dataset, rule, isRefused, onClose }: FailingRowsProps): ReactNode {
  const rows = useArrangedRows(
    useMemo((): FailuresSource => ({ kind: 'failing rows', rule, dataset }), [rule, dataset]),
  );
  return (
    <Dialog title={`Rows that fail “${rule}”`} shape="wide" onClose={onClose}>
      <div className={styles.failures}>
        <RowsPanel
          label="Failing rows"
          exportName={`${dataset} failing ${rule}`}
          rows={rows}
          status={rows.currentView && <SourceFiles view={rows.currentView} />}
          notice={
            isRefused && (
              <Note tone="warn">
                The last refresh was refused for these rows, so {dataset} is as it was. Correct their files, and refresh
                again.
              </Note>
            )
          }
        />
      </div>
    </Dialog>
  );
}

/** A file's name is at the end of its URI, where the grid cuts it off. */
function SourceFiles({ view }: { view: View }): ReactNode {
  const { data } = useCommand('values.list', { view, column: '_source_uri' });
  const names = (data?.values ?? []).flatMap(({ value }) => (value === null ? [] : fileNameOf(value)));
  return names.length > 0 && <span>From {listNames(names)}</span>;
}
