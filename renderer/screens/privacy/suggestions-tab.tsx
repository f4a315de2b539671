import { Check, CheckCheck, ShieldCheck } from 'lucide-react';
import { useMemo, useRef, type ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { LevelBadge } from '#renderer/components/privacy-levels/level-badge.tsx';
import { useSetLevels } from '#renderer/components/privacy-levels/use-set-levels.ts';
import { href } from '#renderer/navigation/route.ts';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState, Loaded } from '#renderer/ui/feedback.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Spacer, Toolbar } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import { Heading, List, useListWindow, WindowedRows } from '#renderer/ui/list.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import { objectId } from '#shared/features/bulk-properties.ts';
import { tagsFor, type LevelSuggestion } from '#shared/features/privacy.ts';
import styles from './curating.module.css';
import type { Entry } from './entries.ts';

export function SuggestionsTab({ attributes }: { attributes: readonly Entry[] }): ReactNode {
  const tags = useMemo(() => new Map(attributes.map(({ id, tag }) => [id, tag])), [attributes]);
  const suggestions = useCommand('privacy.suggest', {});
  const { setLevels } = useSetLevels();
  return (
    <Loaded query={suggestions}>
      {(all) => {
        // An accepted suggestion is hidden at once, without waiting for the datasets to be sampled again.
        const open = all.filter(({ targets, level }) => targets.some((target) => tags.get(objectId(target)) !== level));
        return open.length > 0 ? (
          <Suggestions suggestions={open} onAccept={(accepted) => attempt(setLevels(tagsFor(accepted)))} />
        ) : (
          <EmptyState
            icon={ShieldCheck}
            title="No suggestions"
            text="No other name or sample of values looks like personal data. That does not make the rest public: see Unclassified."
          />
        );
      }}
    </Loaded>
  );
}

type Props = Readonly<{
  suggestions: readonly LevelSuggestion[];
  onAccept: (accepted: readonly LevelSuggestion[]) => void;
}>;

function Suggestions({ suggestions, onAccept }: Props): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  const window = useListWindow(element, suggestions.length);
  return (
    <>
      <Toolbar>
        <span className={list.quiet}>
          {plural(suggestions.length, 'suggestion')} from names and sampled values. Nothing is tagged until you accept
          it.
        </span>
        <Spacer />
        <Button variant="primary" icon={CheckCheck} onClick={() => onAccept(suggestions)}>
          Accept all
        </Button>
      </Toolbar>
      <List
        ref={element}
        label="Suggestions"
        columns="minmax(0, 2fr) minmax(0, 2fr) 40px 120px minmax(0, 4fr) 90px"
        aria-rowcount={suggestions.length + 1}
        head={['Attribute', 'Dataset', 'Level', 'Looks like', 'Evidence', 'Actions'].map((name) => (
          <Heading key={name}>{name}</Heading>
        ))}
      >
        <WindowedRows window={window} items={suggestions}>
          {(suggestion, index) => {
            const { dataset, attribute, level, kind, evidence } = suggestion;
            return (
              // By position, so that the focus passes to the next suggestion when one is accepted.
              <div key={index} role="row" className={list.row} aria-rowindex={index + 2}>
                <div role="cell" className={list.text} title={attribute}>
                  {attribute}
                </div>
                <div role="cell" className={list.quiet} title={dataset}>
                  <a href={href({ section: 'datasets', name: dataset })} tabIndex={-1}>
                    {dataset}
                  </a>
                </div>
                <div role="cell" className={list.inline}>
                  <LevelBadge level={level} />
                </div>
                <div role="cell" className={list.text}>
                  {kind}
                </div>
                <div role="cell" className={styles.evidence} title={evidence.join('\n')}>
                  {evidence.join(' ')}
                </div>
                <div role="cell">
                  <Button
                    icon={Check}
                    aria-label={`Accept ${level} for ${attribute} of ${dataset}`}
                    onClick={() => onAccept([suggestion])}
                  >
                    Accept
                  </Button>
                </div>
              </div>
            );
          }}
        </WindowedRows>
      </List>
    </>
  );
}
