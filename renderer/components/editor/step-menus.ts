import { CaseSensitive, Funnel, FunnelX, PaintBucket, Rows3, SquarePlus, Trash2, WandSparkles } from 'lucide-react';
import type { GridMenus } from '#renderer/components/grid/grid-menus.ts';
import type { MenuAction, MenuEntry } from '#renderer/ui/action-menu.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import { isNested, isNumeric } from '#shared/data-type.ts';
import { freeName } from '#shared/names.ts';
import { newAggregate } from '#shared/steps/aggregates.ts';
import { changes, VALUE } from '#shared/steps/cleaning-steps.ts';
import { cellCondition } from '#shared/steps/from-grid.ts';
import { writeStep, type FormStep, type StepName } from '#shared/steps/index.ts';
import type { StepColumn } from '#shared/steps/kind.ts';
import { presetUse } from '#shared/steps/presets.ts';
import { columnTerm, NO_TEXT, sortKey } from '#shared/steps/terms.ts';
import type { ResultColumn } from '#shared/view.ts';
import { stepIcons } from './step-icons.ts';

/** How the preview adds to the script. */
export type StepActions = Readonly<{
  add: (statement: string) => Promise<void>;
  openForm: (kind: StepName, column: StepColumn) => void;
}>;

type Options = StepActions & Readonly<{ cleanUp: (column: ResultColumn) => void; isFixed: (name: string) => boolean }>;

export function stepColumn({ name, type }: ResultColumn): StepColumn {
  return { term: columnTerm(name), name, type };
}

/** In the place of the steps, why none can be added now. */
export function blockedMenus(reason: string): GridMenus {
  return { column: () => [{ label: reason, disabled: true, onSelect: () => undefined }] };
}

function keeping(column: ResultColumn, value: string | null, keep: boolean): FormStep {
  const conditions = [cellCondition(stepColumn(column), value, keep)];
  return { kind: 'filter', values: { keep: true, match: 'all', conditions } };
}

/** The menu items that add a step at once, or open its form. */
export function stepMenus({ add, openForm, cleanUp, isFixed }: Options): GridMenus {
  const adding = (label: string, step: FormStep): MenuAction => ({
    label,
    onSelect: () => attempt(add(writeStep(step))),
  });

  function columnItems(result: ResultColumn): MenuEntry[] {
    const column = stepColumn(result);
    const { term, name, type } = column;
    const columns = [term];
    const opening = (label: string, kind: StepName): MenuAction => ({ label, onSelect: () => openForm(kind, column) });
    const withIcon = (label: string, kind: StepName): MenuAction => ({
      ...opening(label, kind),
      icon: stepIcons[kind],
    });
    const count = { ...newAggregate('rows'), name: freeName('count', (taken) => taken === name) };
    const rows: MenuEntry = {
      label: 'Rows',
      icon: Rows3,
      items: [
        opening('Keep rows where…', 'filter'),
        adding('Remove rows with null', keeping(result, null, false)),
        opening('Remove duplicates…', 'distinct'),
        adding('Order ascending', { kind: 'sort', values: { order: [sortKey(term)] } }),
        adding('Order descending', { kind: 'sort', values: { order: [sortKey(term, true)] } }),
        opening('Top rows per group…', 'top'),
        adding('Group and count', { kind: 'group', values: { keys: [{ term, name: '' }], aggregates: [count] } }),
        opening('Group and summarise…', 'group'),
        opening('Pivot…', 'pivot'),
        opening('Unpivot the other columns…', 'unpivot'),
        opening('Join with a dataset…', 'join'),
      ],
    };
    if (isFixed(name)) return [rows];
    const rename = withIcon('Rename…', 'rename');
    const drop = { ...adding('Drop', { kind: 'drop', values: { columns } }), icon: Trash2 };
    if (isNested(type))
      return [
        type.kind === 'array' ? withIcon('Split into rows…', 'explode') : withIcon('Flatten…', 'flatten'),
        rename,
        drop,
      ];
    const textChanges = (['trim', 'squish', 'upper', 'lower', 'title'] as const).map((preset) =>
      adding(changes[preset].label, { kind: 'change', values: { columns, change: presetUse(changes, preset, VALUE) } }),
    );
    const filling = (label: string, from: 'above' | 'below'): MenuAction =>
      adding(label, { kind: 'fill', values: { columns, from, value: NO_TEXT, keys: [] } });
    return [
      { label: 'Clean up values…', icon: WandSparkles, onSelect: () => cleanUp(result) },
      rename,
      withIcon('Change type…', 'convert'),
      {
        label: 'Text',
        icon: CaseSensitive,
        items: [
          ...(type.kind === 'string' ? textChanges : []),
          opening('Replace…', 'replace'),
          opening('Split…', 'split'),
          opening('Split into rows…', 'explode'),
        ],
      },
      {
        label: 'New column',
        icon: SquarePlus,
        items: [
          opening('Calculated…', 'calculate'),
          opening('Conditional…', 'conditional'),
          opening('Extract…', 'extract'),
          opening('Rank…', 'rank'),
          ...(isNumeric(type) ? [opening('Running or moving total…', 'totals')] : []),
        ],
      },
      {
        label: 'Fill empty values',
        icon: PaintBucket,
        items: [filling('Down', 'above'), filling('Up', 'below'), opening('With a value…', 'fill')],
      },
      rows,
      drop,
    ];
  }

  return {
    column: columnItems,
    cell: ({ column, value }) => [
      { ...adding('Keep only this value', keeping(column, value, true)), icon: Funnel, detail: 'Adds a step' },
      { ...adding('Exclude this value', keeping(column, value, false)), icon: FunnelX, detail: 'Adds a step' },
    ],
  };
}
