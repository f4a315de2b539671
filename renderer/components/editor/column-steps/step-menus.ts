import { CaseSensitive, Funnel, FunnelX, PaintBucket, Pencil, Rows3, Shapes, Trash2, WandSparkles } from 'lucide-react';
import type { ComponentType } from 'react';
import type { GridMenus } from '#renderer/components/grid/grid-menus.ts';
import type { MenuAction, MenuEntry } from '#renderer/ui/action-menu.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import { isNested } from '#shared/data-type.ts';
import {
  writeCount,
  writeDrop,
  writeFillAlong,
  writeFilter,
  writeSort,
  writeTextChange,
} from '#shared/language/write-statement.ts';
import type { ResultColumn } from '#shared/view.ts';
import { CleanupDialog } from '../cleanup/cleanup-dialog.tsx';
import { FillDialog, RenameDialog, ReplaceDialog, SplitDialog, TypeDialog } from './column-dialogs.tsx';
import { JoinDialog } from './join-dialog.tsx';
import type { AddStep, ColumnDialogProps } from './step-dialog.tsx';

export type OpenDialog = Readonly<{ Dialog: ComponentType<ColumnDialogProps>; column: ResultColumn }>;

type Options = Readonly<{ add: AddStep; open: (dialog: OpenDialog) => void; isFixed: (column: string) => boolean }>;

export const brokenScriptMenus: GridMenus = {
  column: () => [{ label: 'Fix the script to add steps', disabled: true, onSelect: () => undefined }],
};

/** The menu items that write statements. */
export function stepMenus({ add, open, isFixed }: Options): GridMenus {
  const writing = (label: string, statement: string): MenuAction => ({
    label,
    onSelect: () => attempt(add(statement)),
  });

  function columnItems(column: ResultColumn): MenuEntry[] {
    const { name, type } = column;
    const asking = (label: string, Dialog: OpenDialog['Dialog']): MenuAction => ({
      label,
      onSelect: () => open({ Dialog, column }),
    });
    const rows: MenuEntry = {
      label: 'Rows',
      icon: Rows3,
      items: [
        writing('Remove rows with null', writeFilter(column, null, false)),
        writing('Order ascending', writeSort(name, false)),
        writing('Order descending', writeSort(name, true)),
        writing('Group and count', writeCount(name)),
        asking('Join with a dataset…', JoinDialog),
      ],
    };
    if (isFixed(name)) return [rows];
    const rename = { ...asking('Rename…', RenameDialog), icon: Pencil };
    const drop = { ...writing('Drop', writeDrop(name)), icon: Trash2 };
    if (isNested(type)) return [rename, drop];
    const changes = [
      writing('Trim', writeTextChange(name, 'trim')),
      writing('Trim and collapse spaces', writeTextChange(name, 'squish')),
      writing('Upper case', writeTextChange(name, 'upper')),
      writing('Lower case', writeTextChange(name, 'lower')),
      writing('Title case', writeTextChange(name, 'title_case')),
    ];
    return [
      { ...asking('Clean up values…', CleanupDialog), icon: WandSparkles },
      rename,
      { ...asking('Change type…', TypeDialog), icon: Shapes },
      {
        label: 'Text',
        icon: CaseSensitive,
        items: [
          ...(type.kind === 'string' ? changes : []),
          asking('Replace…', ReplaceDialog),
          asking('Split…', SplitDialog),
        ],
      },
      {
        label: 'Fill empty values',
        icon: PaintBucket,
        items: [
          writing('Down', writeFillAlong(name, 'DOWN')),
          writing('Up', writeFillAlong(name, 'UP')),
          asking('With a value…', FillDialog),
        ],
      },
      rows,
      drop,
    ];
  }

  return {
    column: columnItems,
    cell: ({ column, value }) => [
      { ...writing('Keep only this value', writeFilter(column, value, true)), icon: Funnel, detail: 'Adds a step' },
      { ...writing('Exclude this value', writeFilter(column, value, false)), icon: FunnelX, detail: 'Adds a step' },
    ],
  };
}
