import type { ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { Loaded } from '#renderer/ui/feedback.tsx';
import { Page } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import { Heading, List } from '#renderer/ui/list.tsx';
import type { SourceTabProps } from './source-tab.ts';

export function PipelinesTab({ frame }: SourceTabProps): ReactNode {
  return (
    <Page {...frame}>
      <Loaded query={useCommand('pipeline.list', {})}>
        {(all) => (
          <List label="Pipelines" columns="1fr" head={<Heading>Name</Heading>}>
            {all.map(({ id, name }) => (
              <div key={id} role="row" className={list.row}>
                <div role="cell">{name}</div>
              </div>
            ))}
          </List>
        )}
      </Loaded>
    </Page>
  );
}
