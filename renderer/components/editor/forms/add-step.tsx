import { Plus } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { containsText } from '#renderer/ui/format.ts';
import { Popover, SearchGroup, SearchItem, SearchList } from '#renderer/ui/menu.tsx';
import { shortcutLabel, useShortcuts } from '#renderer/ui/shortcut.ts';
import { stepKinds, type StepName } from '#shared/steps/index.ts';
import styles from './forms.module.css';
import { stepIcons } from '../step-icons.ts';

const groups: Readonly<Record<string, readonly StepName[]>> = {
  Rows: ['filter', 'sort', 'distinct', 'top', 'limit', 'sample'],
  Columns: ['calculate', 'conditional', 'extract', 'split', 'keep', 'drop', 'rename', 'flatten'],
  Clean: ['convert', 'change', 'replace', 'recode', 'fill'],
  Summarise: ['group', 'totals', 'rank', 'neighbour'],
  Reshape: ['pivot', 'unpivot', 'explode', 'generate'],
  Combine: ['join', 'match', 'append', 'bookmark', 'source'],
};

/** Those with the text in their label, or if there are none, those with it in their summary. */
function stepsFor(search: string): Set<StepName> {
  const all = Object.values(groups).flat();
  const labelled = all.filter((name) => containsText(stepKinds[name].label, search));
  return new Set(labelled.length > 0 ? labelled : all.filter((name) => containsText(stepKinds[name].summary, search)));
}

export function AddStepButton({ onChoose }: { onChoose: (kind: StepName) => void }): ReactNode {
  const trigger = useRef<HTMLButtonElement>(null);
  useShortcuts({ e: () => trigger.current?.click() });
  return (
    <Popover
      label="Add a step"
      trigger={
        <Button ref={trigger} icon={Plus} title={shortcutLabel('E')}>
          Add step
        </Button>
      }
    >
      {(close) => (
        <div className={styles.catalogue}>
          <SearchList label="Find a step">
            {(search) => {
              const found = stepsFor(search);
              return Object.entries(groups)
                .map(([heading, names]) => ({ heading, names: names.filter((name) => found.has(name)) }))
                .filter(({ names }) => names.length > 0)
                .map(({ heading, names }) => (
                  <SearchGroup key={heading} heading={heading}>
                    {names.map((name) => (
                      <SearchItem
                        key={name}
                        id={name}
                        icon={stepIcons[name]}
                        detail={search === '' ? undefined : stepKinds[name].summary}
                        onSelect={() => {
                          close();
                          onChoose(name);
                        }}
                      >
                        {stepKinds[name].label}
                      </SearchItem>
                    ))}
                  </SearchGroup>
                ));
            }}
          </SearchList>
        </div>
      )}
    </Popover>
  );
}
