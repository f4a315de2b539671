import type { ReactNode } from 'react';
import { RefreshButton } from '#renderer/components/status/status.tsx';
import { href } from '#renderer/navigation/route.ts';
import { Page } from '#renderer/ui/layout.tsx';
import { LineageView } from './lineage-view.tsx';
import { StatusPanel } from './status-panel.tsx';

const parent = { label: 'Lineage', href: href({ section: 'lineage' }) };

export function LineagePage({ dataset, attribute }: { dataset?: string; attribute?: string }): ReactNode {
  return (
    <Page
      title={dataset ?? parent.label}
      parent={dataset === undefined ? undefined : parent}
      actions={<RefreshButton names={dataset === undefined ? undefined : [dataset]} isMain={dataset === undefined} />}
      drawer={dataset === undefined && <StatusPanel />}
    >
      <LineageView focus={{ dataset }} traced={dataset} attribute={attribute} />
    </Page>
  );
}
