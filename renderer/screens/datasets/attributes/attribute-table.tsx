import { ArrowDown, ArrowLeft, ArrowUp, Ellipsis, GripVertical, KeyRound, Plus, Tags } from 'lucide-react';
import { useMemo, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { hasRights } from '#renderer/api/rights.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { LevelBadge } from '#renderer/components/privacy-levels/level-badge.tsx';
import { LevelMenu } from '#renderer/components/privacy-levels/level-menu.tsx';
import { PropertiesDrawer, SelectionDrawer } from '#renderer/components/properties/properties-drawer.tsx';
import { deleteProperties, setProperty } from '#renderer/components/properties/property-edits.ts';
import { NoMatches, SearchBox } from '#renderer/components/search/search-box.tsx';
import { navigate } from '#renderer/navigation/route.ts';
import { traceAction } from '#renderer/screens/lineage/trace-action.ts';
import { ActionMenu } from '#renderer/ui/action-menu.tsx';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { Badge } from '#renderer/ui/feedback.tsx';
import { InlineEdit } from '#renderer/ui/fields.tsx';
import { formatCount, plural } from '#renderer/ui/format.ts';
import { Spacer, StatusBar, Toolbar, WideLabel, WithDrawer } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import { Heading } from '#renderer/ui/list.tsx';
import { SelectableList } from '#renderer/ui/selectable-list.tsx';
import { attempt, showFailure } from '#renderer/ui/toasts.ts';
import { typeName } from '#shared/data-type.ts';
import { describeSource } from '#shared/features/privacy.ts';
import { knownKeys, knownProperty, type KnownKey } from '#shared/features/property-keys.ts';
import { groupBy } from '#shared/group-by.ts';
import type { DatasetDetail, InheritedProperty, Property } from '#shared/model.ts';
import styles from './attributes.module.css';
import { useResetColumnOrder } from './column-layout.ts';
import type { AttributeActions } from './use-attribute-actions.tsx';

const DRAG_TYPE = 'application/x-colophon-attribute';
const headings: Readonly<Record<KnownKey, string>> = { description: 'Description', unit: 'Unit', owner: 'Owner' };

type Row = Omit<DatasetDetail['attributes'][number], 'id'> &
  Readonly<{ id: string; index: number; own: readonly Property[]; inherited: readonly InheritedProperty[] }>;

type AttributeTableProps = Readonly<{
  detail: DatasetDetail;
  actions: AttributeActions;
  /** The attribute to search for at first. */
  sought: string | undefined;
  showsProperties: boolean;
  onShowProperties: (shown: boolean) => void;
}>;

function rowsOf({ attributes, properties, inherited }: DatasetDetail): Row[] {
  const own = groupBy(properties, ({ attribute }) => attribute);
  const others = groupBy(inherited, ({ attribute }) => attribute);
  return attributes.map((attribute, index) => ({
    ...attribute,
    id: String(attribute.id),
    index,
    own: own.get(attribute.name) ?? [],
    inherited: others.get(attribute.name) ?? [],
  }));
}

/** Enter goes on to the same field of the next row, as in a spreadsheet. */
function goDown({ key, target, nativeEvent }: KeyboardEvent): void {
  const cell =
    key === 'Enter' &&
    !nativeEvent.isComposing &&
    target instanceof HTMLInputElement &&
    target.closest<HTMLElement>('[data-key]');
  if (cell) fieldIn(cell.parentElement?.nextElementSibling, cell.dataset.key)?.select();
}

function fieldIn(row: Element | null | undefined, key = 'description'): HTMLInputElement | null | undefined {
  return row?.querySelector(`[data-key=${key}] input`);
}

/** A dataset's attributes, with their descriptions, units and owners edited in place. */
export function AttributeTable({
  detail,
  actions,
  sought,
  showsProperties,
  onShowProperties,
}: AttributeTableProps): ReactNode {
  const { name: dataset, derived } = detail.summary;
  const frame = useRef<HTMLDivElement>(null);
  const [search, setSearch] = useState(sought === undefined ? '' : `"${sought.replaceAll('"', '""')}"`);
  const [ids, setIds] = useState<ReadonlySet<string>>(new Set());
  const isSearching = search.trim() !== '';
  const result = useCommand(
    'search.run',
    { text: search, within: [dataset] },
    { enabled: isSearching, live: true },
  ).data;
  const all = useMemo(() => rowsOf(detail), [detail]);
  const rows = useMemo(() => {
    const found = new Set(result?.datasets.flatMap(({ attributes }) => attributes.map(({ name }) => name)));
    return isSearching && result ? all.filter(({ name }) => found.has(name)) : all;
  }, [all, isSearching, result]);
  // What a search hides is never acted on.
  const selected = rows.filter(({ id }) => ids.has(id)).map(({ name }) => ({ dataset, attribute: name }));
  const described = all.filter(({ own, inherited }) => knownProperty([...own, ...inherited], 'description')).length;
  const resetColumnOrder = useResetColumnOrder(detail);
  const onClose = (): void => onShowProperties(false);

  function move(name: string, to: number): void {
    const names = all.map((row) => row.name);
    if (!names.includes(name) || names[to] === name) return;
    const order = names.filter((other) => other !== name).toSpliced(to, 0, name);
    attempt(actions.alter({ kind: 'reorder', attributes: order }).then(resetColumnOrder));
  }

  return (
    <WithDrawer
      drawer={
        showsProperties &&
        (selected.length > 0 ? (
          <SelectionDrawer objects={selected} onClose={onClose} />
        ) : (
          <PropertiesDrawer datasets={[dataset]} onClose={onClose} />
        ))
      }
    >
      <Toolbar>
        <Button variant="ghost" icon={ArrowLeft} onClick={() => navigate({ section: 'datasets', name: dataset })}>
          Back to rows
        </Button>
        <SearchBox label="Search attributes" search={search} onChange={setSearch} />
        <Spacer />
        {selected.length > 0 && (
          <Button
            variant="ghost"
            icon={Tags}
            needs="curator"
            title="Set a property on the selection (P)"
            onClick={() => onShowProperties(true)}
          >
            <WideLabel>Set property</WideLabel>
          </Button>
        )}
        {!derived && (
          <>
            <Button needs="curator" icon={Plus} title="Add attribute" onClick={actions.add}>
              <WideLabel>Add attribute</WideLabel>
            </Button>
            <Button needs="curator" icon={KeyRound} title="Choose key" onClick={actions.chooseKey}>
              <WideLabel>Choose key</WideLabel>
            </Button>
          </>
        )}
      </Toolbar>
      {rows.length === 0 ? (
        <NoMatches title="No attributes match" onChange={setSearch} />
      ) : (
        <div ref={frame} className={styles.table} onKeyDown={goDown}>
          <SelectableList
            label="Attributes"
            columns="var(--attribute-columns)"
            head={['Name', 'Type', ...knownKeys.map((key) => headings[key]), 'Level', 'More'].map((name) => (
              <Heading key={name}>{name}</Heading>
            ))}
            items={rows}
            nameOf={({ name }) => name}
            selected={ids}
            onSelect={setIds}
            onOpen={() => fieldIn(frame.current?.querySelector('[data-active=true]'))?.select()}
            keys={{ p: () => onShowProperties(true) }}
          >
            {(row) => <Cells {...{ row, detail, actions, move }} />}
          </SelectableList>
        </div>
      )}
      <StatusBar>
        <span>
          {plural(all.length, 'attribute')}, {formatCount(described)} described
        </span>
        {selected.length > 0 && <span>{formatCount(selected.length)} selected</span>}
        <Spacer />
        {derived && <span>A project decides the names and types. Values in italics come from its inputs.</span>}
      </StatusBar>
    </WithDrawer>
  );
}

type CellsProps = Pick<AttributeTableProps, 'detail' | 'actions'> &
  Readonly<{ row: Row; move: (name: string, to: number) => void }>;

function Cells({ row, detail, actions, move }: CellsProps): ReactNode {
  const { name, type, required, privacy, index } = row;
  const dataset = detail.summary.name;
  const isFixed = detail.summary.derived || !hasRights('curator');
  const moves = [
    { label: 'Move up', icon: ArrowUp, disabled: index === 0, onSelect: () => move(name, index - 1) },
    {
      label: 'Move down',
      icon: ArrowDown,
      disabled: index === detail.attributes.length - 1,
      onSelect: () => move(name, index + 1),
    },
  ];
  return (
    <>
      <div
        role="gridcell"
        className={styles.name}
        onDragOver={(event) => event.dataTransfer.types.includes(DRAG_TYPE) && event.preventDefault()}
        onDrop={(event) => move(event.dataTransfer.getData(DRAG_TYPE), index)}
      >
        {isFixed ? (
          <b title={name}>{name}</b>
        ) : (
          <>
            <span
              className={styles.grip}
              title="Drag to reorder"
              draggable
              onDragStart={(event) => event.dataTransfer.setData(DRAG_TYPE, name)}
            >
              <GripVertical />
            </span>
            <InlineEdit
              label={`Name of ${name}`}
              value={name}
              onCommit={(next) => actions.alter({ kind: 'rename', attribute: name, name: next }).catch(showFailure)}
            />
          </>
        )}
        {detail.key.includes(name) ? <Badge tone="accent">Key</Badge> : required && <Badge>Required</Badge>}
      </div>
      <div role="gridcell" className={list.quiet} title={typeName(type)}>
        {typeName(type)}
      </div>
      {knownKeys.map((key) => (
        <KnownField key={key} dataset={dataset} row={row} wanted={key} />
      ))}
      <div role="gridcell">
        <LevelMenu
          target={{ dataset, attribute: name }}
          level={privacy}
          otherwise={<LevelBadge level={privacy} />}
          trigger={
            <button type="button" className={styles.level} aria-label={`Privacy level of ${name}: ${privacy}`}>
              <LevelBadge level={privacy} />
            </button>
          }
        />
      </div>
      <div role="gridcell">
        <ActionMenu
          trigger={<IconButton icon={Ellipsis} label={`Change ${name}`} />}
          groups={() => [isFixed ? [] : moves, actions.menuOf(name), [traceAction(dataset, name)]]}
        />
      </div>
    </>
  );
}

/** Emptying it removes the property, and so brings back an inherited value. */
function KnownField({ dataset, row, wanted }: Readonly<{ dataset: string; row: Row; wanted: KnownKey }>): ReactNode {
  const [own, inherited] = [knownProperty(row.own, wanted), knownProperty(row.inherited, wanted)];
  const save = (value: string): Promise<void> =>
    value.trim() === ''
      ? deleteProperties(own ? [own] : [])
      : setProperty({ dataset, attribute: row.name, key: own?.key ?? wanted, value });
  return (
    <div role="gridcell" className={styles.field} data-key={wanted} data-inherited={inherited !== undefined}>
      <InlineEdit
        needs="curator"
        label={`${headings[wanted]} of ${row.name}`}
        value={(own ?? inherited)?.value ?? ''}
        placeholder={hasRights('curator') ? `Add ${wanted}` : undefined}
        title={inherited && `${inherited.value}\nFrom ${describeSource(inherited.from)}`}
        onCommit={(value) => save(value).catch(showFailure)}
      />
    </div>
  );
}
