import type { ComponentType, ReactNode } from 'react';
import { href, sourceKinds, type SourceKind } from '#renderer/navigation/route.ts';
import { PipelinesTab } from './pipelines/pipelines-tab.tsx';
import { ReadComponentsTab } from './read-components/read-components-tab.tsx';
import type { SourceTabProps } from './source-tab.ts';
import { UploadersTab } from './uploaders/uploaders-tab.tsx';

const tabs: Readonly<Record<SourceKind, Readonly<{ label: string; Tab: ComponentType<SourceTabProps> }>>> = {
  uploader: { label: 'Uploaders', Tab: UploadersTab },
  'read component': { label: 'Read components', Tab: ReadComponentsTab },
  pipeline: { label: 'Pipelines', Tab: PipelinesTab },
};

export function SourcesPage({ kind, id }: { kind: SourceKind; id: SourceTabProps['id'] }): ReactNode {
  const { Tab } = tabs[kind];
  const links = sourceKinds.map((each) => (
    <a key={each} href={href({ section: 'sources', kind: each })} aria-current={each === kind ? 'page' : undefined}>
      {tabs[each].label}
    </a>
  ));
  return <Tab id={id} frame={{ title: 'Sources', tabs: links }} />;
}
