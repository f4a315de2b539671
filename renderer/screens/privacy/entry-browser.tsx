import { Eraser, Tags } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import { hasRights, refusalFor } from '#renderer/api/rights.ts';
import { LevelBadge, levelMeanings } from '#renderer/components/privacy-levels/level-badge.tsx';
import { useSetLevels } from '#renderer/components/privacy-levels/use-set-levels.ts';
import { SelectionDrawer } from '#renderer/components/properties/properties-drawer.tsx';
import { whileBusy } from '#renderer/navigation/actions.ts';
import { navigate } from '#renderer/navigation/route.ts';
import { PropertyChips } from '#renderer/screens/datasets/property-chips.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { formatCount, plural } from '#renderer/ui/format.ts';
import { Spacer, StatusBar, Toolbar, WideLabel, WithDrawer } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import { Heading } from '#renderer/ui/list.tsx';
import { SelectableList } from '#renderer/ui/selectable-list.tsx';
import { shortcutLabel } from '#renderer/ui/shortcut.ts';
import { attempt } from '#renderer/ui/toasts.ts';
import { clearance, type Clearance } from '#shared/features/privacy.ts';
import styles from './curating.module.css';
import type { Entry } from './entries.ts';

type EntryBrowserProps = Readonly<{
  kind: 'attribute' | 'dataset';
  entries: readonly Entry[];
  search: ReactNode;
  /** Shown in place of no entries. */
  empty: ReactNode;
}>;

/** From here on, tagging takes long enough to need a sign of life. */
const SLOW_COUNT = 1000;

const headings = {
  attribute: ['Attribute', 'Dataset', 'Level', 'Why', 'Other properties'],
  dataset: ['Dataset', 'Default level', 'Strictest level', 'Unclassified attributes', 'Other properties'],
};

/** Attributes or datasets, to be tagged many at a time. */
export function EntryBrowser({ kind, entries, search, empty }: EntryBrowserProps): ReactNode {
  const [ids, setIds] = useState<ReadonlySet<string>>(new Set());
  const [describing, setDescribing] = useState(false);
  const { setLevels } = useSetLevels();
  // What a search hides is never acted on.
  const selected = useMemo(() => entries.filter(({ id }) => ids.has(id)), [entries, ids]);
  const datasetCount = useMemo(() => new Set(entries.map(({ dataset }) => dataset)).size, [entries]);
  const control = { needs: 'curator', disabled: selected.length === 0 } as const;

  function tag(level: Clearance | null): void {
    if (selected.length === 0) return;
    const saving = setLevels(selected.map(({ dataset, attribute }) => ({ dataset, attribute, level })));
    if (selected.length < SLOW_COUNT) attempt(saving);
    else whileBusy(`Tagging ${plural(selected.length, kind)}`, saving);
  }
  const keys = {
    ...Object.fromEntries(clearance.options.map((level) => [level.slice(1), () => tag(level)])),
    Delete: () => tag(null),
    Backspace: () => tag(null),
    p: () => setDescribing(selected.length > 0),
  };

  return (
    <WithDrawer drawer={describing && <SelectionDrawer objects={selected} onClose={() => setDescribing(false)} />}>
      <div className={styles.browser}>
        <Toolbar>
          {search}
          <Spacer />
          {clearance.options.map((level) => (
            <Button
              key={level}
              aria-label={`Tag as ${level}`}
              title={`${levelMeanings[level]} (${level.slice(1)})`}
              onClick={() => tag(level)}
              {...control}
            >
              {level}
            </Button>
          ))}
          <Button variant="ghost" icon={Eraser} title="Clear the tag (Delete)" onClick={() => tag(null)} {...control}>
            <WideLabel>Clear tag</WideLabel>
          </Button>
          <Button variant="ghost" icon={Tags} title="Set another property (P)" onClick={keys.p} {...control}>
            <WideLabel>Set property</WideLabel>
          </Button>
        </Toolbar>
        {entries.length === 0 ? (
          empty
        ) : (
          <SelectableList
            label={kind === 'dataset' ? 'Dataset defaults' : 'Attribute levels'}
            columns="14px minmax(0, 3fr) minmax(0, 2.6fr) 90px minmax(0, 2.6fr) minmax(0, 2.6fr)"
            head={headings[kind].map((name) => (
              <Heading key={name}>{name}</Heading>
            ))}
            items={entries}
            nameOf={({ dataset, attribute }) => (attribute === null ? dataset : `${attribute} of ${dataset}`)}
            selected={ids}
            onSelect={setIds}
            onOpen={({ dataset }) => navigate({ section: 'datasets', name: dataset })}
            keys={hasRights('curator') ? keys : {}}
          >
            {(entry) => <Cells {...entry} />}
          </SelectableList>
        )}
        <StatusBar>
          <span>
            {kind === 'attribute' && `${plural(entries.length, 'attribute')} in `}
            {plural(datasetCount, 'dataset')}
          </span>
          {selected.length > 0 && <span>{formatCount(selected.length)} selected</span>}
          <Spacer />
          <span>
            {refusalFor('curator')?.replace('do this', 'set levels') ??
              `Select with ↑ ↓, Shift or ${shortcutLabel('A')}, then press 1 (public) to 4 (most sensitive)`}
          </span>
        </StatusBar>
      </div>
    </WithDrawer>
  );
}

function Cells({ dataset, attribute, level, tag, detail, properties }: Entry): ReactNode {
  return (
    <>
      <div role="gridcell" className={list.text} title={attribute ?? dataset}>
        {attribute ?? dataset}
      </div>
      {attribute === null ? (
        <div role="gridcell" className={list.quiet}>
          {tag === null ? 'None' : <LevelBadge level={tag} />}
        </div>
      ) : (
        <div role="gridcell" className={list.quiet} title={dataset}>
          {dataset}
        </div>
      )}
      <div role="gridcell" className={list.inline}>
        <LevelBadge level={level} />
      </div>
      <div role="gridcell" className={list.quiet}>
        {detail}
      </div>
      <PropertyChips properties={properties} />
    </>
  );
}
