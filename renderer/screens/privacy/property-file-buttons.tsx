import { Download, Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import { call, host } from '#renderer/api/connection.ts';
import { Button } from '#renderer/ui/button.tsx';
import { plural } from '#renderer/ui/format.ts';
import { attempt, offerUndo, showToast } from '#renderer/ui/toasts.ts';
import { UserError } from '#shared/errors.ts';
import type { Property } from '#shared/model.ts';

function addressOf({ dataset, attribute, key }: Property): string {
  return JSON.stringify([dataset, attribute, key]);
}

async function importProperties(): Promise<void> {
  const [file, another] = await host().pickFiles();
  if (!file) return;
  if (another) throw new UserError('refused', 'Choose one file of properties at a time.');
  const before = new Map((await call('property.list', {})).map((property) => [addressOf(property), property.value]));
  const count = await call('property.import', { file });
  const properties = (await call('property.list', {})).flatMap((property) => {
    const value = before.get(addressOf(property)) ?? null;
    return value === property.value ? [] : [{ ...property, value }];
  });
  const imported = `Imported ${plural(count, 'property', 'properties')}`;
  if (properties.length === 0) showToast(`${imported}, with no change`);
  else
    offerUndo(`${imported}, with ${plural(properties.length, 'change')}`, () =>
      call('property.setMany', { properties }),
    );
}

async function exportProperties(): Promise<void> {
  const target = await host().pickExportTarget('properties.csv');
  if (!target) return;
  const view = { source: { kind: 'script', script: 'USE metadata;' } } as const;
  const { rowCount } = await call('export.run', { view, path: target.path });
  await target.deliver();
  showToast(`Exported ${plural(rowCount, 'property', 'properties')}`);
}

export function PropertyFileButtons(): ReactNode {
  return (
    <>
      <Button
        variant="ghost"
        icon={Upload}
        needs="curator"
        title="From a table with the columns dataset, attribute, key and value"
        onClick={() => attempt(importProperties())}
      >
        Import properties
      </Button>
      <Button
        variant="ghost"
        icon={Download}
        title="Every property, as CSV"
        onClick={() => attempt(exportProperties())}
      >
        Export properties
      </Button>
    </>
  );
}
