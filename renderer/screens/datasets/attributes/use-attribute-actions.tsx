import { Asterisk, KeyRound, Pencil, Plus, Shapes, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { hasRights } from '#renderer/api/rights.ts';
import { offerUndoOf } from '#renderer/components/history/undo.ts';
import type { MenuAction } from '#renderer/ui/action-menu.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import type { SchemaChange, WriteResult } from '#shared/features/history.ts';
import type { DatasetDetail } from '#shared/model.ts';
import { AddAttributeDialog, KeyDialog, RenameAttributeDialog } from './attribute-dialogs.tsx';
import { ChangeTypeDialog } from './change-type-dialog.tsx';

export type AttributeActions = Readonly<{
  alter: (change: SchemaChange) => Promise<WriteResult>;
  add: () => void;
  chooseKey: () => void;
  menuOf: (attribute: string) => MenuAction[];
  dialog: ReactNode;
}>;

/** What the header menu and the table of attributes both offer. */
export function useAttributeActions(detail: DatasetDetail): AttributeActions {
  const { name: dataset, derived } = detail.summary;
  const [dialog, setDialog] = useState<ReactNode>(null);
  const alter = (change: SchemaChange): Promise<WriteResult> => call('dataset.alter', { dataset, change });
  const shared = {
    async onAlter(change: SchemaChange): Promise<void> {
      await alter(change);
    },
    onClose: () => setDialog(null),
  };
  const add = (): void => setDialog(<AddAttributeDialog {...shared} />);
  const chooseKey = (proposed?: string): void =>
    setDialog(<KeyDialog detail={detail} proposed={proposed} {...shared} />);

  function menuOf(name: string): MenuAction[] {
    const attribute = detail.attributes.find((known) => known.name === name);
    if (!attribute || derived || !hasRights('curator')) return [];
    const { required } = attribute;
    return [
      {
        label: 'Rename…',
        icon: Pencil,
        onSelect: () => setDialog(<RenameAttributeDialog attribute={name} {...shared} />),
      },
      {
        label: 'Change type…',
        icon: Shapes,
        onSelect: () => setDialog(<ChangeTypeDialog dataset={dataset} attribute={attribute} {...shared} />),
      },
      {
        label: required ? 'Make optional' : 'Make required',
        icon: Asterisk,
        onSelect: () => attempt(alter({ kind: 'require', attribute: name, required: !required })),
      },
      { label: 'Choose key…', icon: KeyRound, onSelect: () => chooseKey(name) },
      { label: 'Add attribute…', icon: Plus, onSelect: add },
      {
        label: 'Remove attribute',
        icon: Trash2,
        onSelect: () =>
          attempt(
            alter({ kind: 'remove', attribute: name }).then((write) => offerUndoOf(dataset, write, `Removed ${name}`)),
          ),
      },
    ];
  }

  return { alter, add, chooseKey: () => chooseKey(), menuOf, dialog };
}
