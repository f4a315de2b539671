import { CornerDownLeft, SearchX } from 'lucide-react';
import { memo, useState, type ReactNode } from 'react';
import { IconButton } from '#renderer/ui/button.tsx';
import { EmptyState } from '#renderer/ui/feedback.tsx';
import { TextInput } from '#renderer/ui/fields.tsx';
import { containsText } from '#renderer/ui/format.ts';
import { Drawer } from '#renderer/ui/layout.tsx';
import { functionGroups } from '#shared/language/functions/index.ts';
import type { EditorHandle } from '../steps/editor-handle.ts';
import { insertStep, readSteps, stepAt, type Edited } from '../steps/steps.ts';
import { exampleResult } from './help.ts';
import styles from './reference-drawer.module.css';
import { shapeOf, statementGuides } from './statement-guide.ts';

type Entry = Readonly<{
  shape: string;
  summary: string;
  examples: readonly Readonly<{ source: string; result?: string }>[];
  insert: (now: Edited, source: string) => Edited;
}>;

const afterStep: Entry['insert'] = ({ script, cursor }, source) =>
  insertStep(script, source, stepAt(readSteps(script), cursor) + 1);

const atCursor: Entry['insert'] = ({ script, cursor }, source) => ({
  script: script.slice(0, cursor) + source + script.slice(cursor),
  cursor: cursor + source.length,
});

const groups: readonly Readonly<{ title: string; entries: readonly Entry[] }>[] = [
  {
    title: 'Statements',
    entries: statementGuides.map((guide) => ({
      shape: shapeOf(guide),
      summary: `${guide.summary}.`,
      examples: [{ source: guide.example }],
      insert: afterStep,
    })),
  },
  ...functionGroups.map(({ title, functions }) => ({
    title,
    entries: functions.map(({ signature, summary, examples }) => ({
      shape: signature,
      summary,
      examples: examples.map((example) => ({ source: example.source, result: exampleResult(example) })),
      insert: atCursor,
    })),
  })),
];

type ReferenceDrawerProps = Readonly<{ onInsert: EditorHandle['edit']; onClose: () => void }>;

export const ReferenceDrawer = memo(function ReferenceDrawer({ onInsert, onClose }: ReferenceDrawerProps): ReactNode {
  const [search, setSearch] = useState('');
  const found = groups
    .map(({ title, entries }) => ({
      title,
      entries: entries.filter(({ shape, summary }) =>
        search.split(' ').every((word) => containsText(`${title} ${shape} ${summary}`, word)),
      ),
    }))
    .filter(({ entries }) => entries.length > 0);
  const label = 'Search statements and functions';
  return (
    <Drawer title="Reference" onClose={onClose}>
      <div className={styles.search}>
        <TextInput type="search" autoFocus aria-label={label} placeholder={label} value={search} onChange={setSearch} />
      </div>
      {found.length === 0 && <EmptyState icon={SearchX} title="Nothing matches" text="Try one word, such as date." />}
      {found.map(({ title, entries }) => (
        <section key={title} className={styles.group}>
          <h3>{title}</h3>
          {entries.map(({ shape, summary, examples, insert }) => (
            <details key={shape}>
              <summary>
                <code>{shape}</code>
                <span>{summary}</span>
              </summary>
              {examples.map(({ source, result }) => (
                <p key={source}>
                  <code>
                    {source} <i>{result}</i>
                  </code>
                  <IconButton
                    icon={CornerDownLeft}
                    label={`Insert ${source}`}
                    onClick={() => onInsert((now) => insert(now, source))}
                  />
                </p>
              ))}
            </details>
          ))}
        </section>
      ))}
    </Drawer>
  );
});
