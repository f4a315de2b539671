import type { ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { countsText } from '#renderer/components/history/write-text.tsx';
import { Loaded } from '#renderer/ui/feedback.tsx';
import { formatCount, formatTime } from '#renderer/ui/format.ts';
import list from '#renderer/ui/list.module.css';
import { Heading, List } from '#renderer/ui/list.tsx';
import styles from './sources.module.css';

/** The most that one request gives. */
const SEARCHED_WRITES = 10_000;
const MAX_SHOWN = 100;

export function DataflowWrites({ id, dataset }: { id: number; dataset: string }): ReactNode {
  return (
    <>
      <h2>Writes</h2>
      <Loaded query={useCommand('history.list', { dataset, limit: SEARCHED_WRITES })}>
        {({ writes }) => {
          const own = writes.filter(({ dataflow }) => dataflow?.id === id);
          if (own.length === 0) return <p className={list.quiet}>Nothing has been written through it yet.</p>;
          return (
            <div className={styles.writes}>
              <List
                label="Writes"
                columns="44px 156px minmax(0, 2fr) minmax(0, 2fr) minmax(0, 1fr)"
                head={
                  <>
                    <Heading numeric>Write</Heading>
                    <Heading>When</Heading>
                    <Heading>What</Heading>
                    <Heading>Rows</Heading>
                    <Heading>User</Heading>
                  </>
                }
              >
                {own.slice(0, MAX_SHOWN).map((write) => (
                  <div key={write.writeIndex} role="row" className={list.row}>
                    <div role="cell" className={list.number}>
                      {write.writeIndex}
                    </div>
                    <div role="cell" className={list.quiet}>
                      {formatTime(write.at)}
                    </div>
                    <div role="cell" className={list.text} title={write.summary}>
                      {write.summary}
                    </div>
                    <div role="cell" className={list.quiet} title={countsText(write)}>
                      {countsText(write)}
                    </div>
                    <div role="cell" className={list.quiet}>
                      {write.user}
                    </div>
                  </div>
                ))}
              </List>
              {own.length > MAX_SHOWN && (
                <p>The dataset’s history has {formatCount(own.length - MAX_SHOWN)} earlier ones.</p>
              )}
            </div>
          );
        }}
      </Loaded>
    </>
  );
}
