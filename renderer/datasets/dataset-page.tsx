import { Files, Tags } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { PropertiesDrawer } from '#renderer/properties/properties-drawer.tsx';
import { href } from '#renderer/shell/route.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Loaded } from '#renderer/ui/feedback.tsx';
import { Page } from '#renderer/ui/layout.tsx';
import { DatasetRows } from './dataset-rows.tsx';
import { SourcesDrawer } from './sources-drawer.tsx';

type Panel = 'properties' | 'sources';

export function DatasetPage({ name }: { name: string }): ReactNode {
  const detail = useCommand('dataset.describe', { dataset: name });
  const [panel, setPanel] = useState<Panel | null>(null);
  const close = (): void => setPanel(null);
  const toggle = (which: Panel): { 'aria-pressed': boolean; onClick: () => void } => ({
    'aria-pressed': panel === which,
    onClick: () => setPanel(panel === which ? null : which),
  });
  return (
    <Page
      title={name}
      parent={{ label: 'Datasets', href: href({ section: 'datasets' }) }}
      actions={
        detail.isSuccess && (
          <>
            <Button icon={Files} {...toggle('sources')}>
              Sources
            </Button>
            <Button icon={Tags} {...toggle('properties')}>
              Open properties
            </Button>
          </>
        )
      }
      drawer={
        detail.isSuccess &&
        panel &&
        (panel === 'sources' ? (
          <SourcesDrawer detail={detail.data} onClose={close} />
        ) : (
          <PropertiesDrawer datasets={[name]} onClose={close} />
        ))
      }
    >
      <Loaded query={detail}>{(data) => <DatasetRows detail={data} />}</Loaded>
    </Page>
  );
}
