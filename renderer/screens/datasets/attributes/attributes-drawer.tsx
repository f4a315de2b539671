import { ArrowDown, ArrowUp, Ellipsis, GripVertical, KeyRound, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { hasRights } from '#renderer/api/rights.ts';
import { LevelBadge } from '#renderer/components/privacy-levels/level-badge.tsx';
import { LevelMenu } from '#renderer/components/privacy-levels/level-menu.tsx';
import { ActionMenu } from '#renderer/ui/action-menu.tsx';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { Badge, Note } from '#renderer/ui/feedback.tsx';
import { InlineEdit } from '#renderer/ui/fields.tsx';
import { Drawer } from '#renderer/ui/layout.tsx';
import { attempt, showFailure } from '#renderer/ui/toasts.ts';
import { typeName } from '#shared/data-type.ts';
import type { DatasetDetail } from '#shared/model.ts';
import styles from './attributes.module.css';
import { useResetColumnOrder } from './column-layout.ts';
import type { AttributeActions } from './use-attribute-actions.tsx';

const DRAG_TYPE = 'application/x-colophon-attribute';

type AttributesDrawerProps = Readonly<{ detail: DatasetDetail; actions: AttributeActions; onClose: () => void }>;

export function AttributesDrawer({ detail, actions, onClose }: AttributesDrawerProps): ReactNode {
  const { attributes, key, summary } = detail;
  const resetColumnOrder = useResetColumnOrder(detail);
  const names = attributes.map(({ name }) => name);
  const isFixed = summary.derived || !hasRights('curator');

  function move(name: string, to: number): void {
    if (!names.includes(name) || names[to] === name) return;
    const order = names.filter((other) => other !== name).toSpliced(to, 0, name);
    attempt(actions.alter({ kind: 'reorder', attributes: order }).then(resetColumnOrder));
  }

  return (
    <Drawer title="Attributes" onClose={onClose}>
      <div className={styles.controls}>
        {summary.derived ? (
          <Note tone="neutral">A project decides these attributes. Change them in its mapping or its script.</Note>
        ) : (
          <>
            <Button needs="curator" icon={Plus} onClick={actions.add}>
              Add attribute
            </Button>
            <Button needs="curator" icon={KeyRound} onClick={actions.chooseKey}>
              Choose key
            </Button>
          </>
        )}
      </div>
      <ul className={styles.list}>
        {attributes.map(({ id, name, type, required, privacy }, index) => (
          <li
            key={id}
            onDragOver={(event) => event.dataTransfer.types.includes(DRAG_TYPE) && event.preventDefault()}
            onDrop={(event) => move(event.dataTransfer.getData(DRAG_TYPE), index)}
          >
            {isFixed ? (
              <b>{name}</b>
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
            {key.includes(name) ? <Badge tone="accent">Key</Badge> : required && <Badge>Required</Badge>}
            <small>{typeName(type)}</small>
            <LevelMenu
              target={{ dataset: summary.name, attribute: name }}
              level={privacy}
              otherwise={<LevelBadge level={privacy} />}
              trigger={
                <button type="button" className={styles.level} aria-label={`Privacy level of ${name}: ${privacy}`}>
                  <LevelBadge level={privacy} />
                </button>
              }
            />
            {!isFixed && (
              <ActionMenu
                trigger={<IconButton icon={Ellipsis} label={`Change ${name}`} />}
                groups={() => [
                  [
                    { label: 'Move up', icon: ArrowUp, disabled: index === 0, onSelect: () => move(name, index - 1) },
                    {
                      label: 'Move down',
                      icon: ArrowDown,
                      disabled: index === names.length - 1,
                      onSelect: () => move(name, index + 1),
                    },
                  ],
                  actions.menuOf(name),
                ]}
              />
            )}
          </li>
        ))}
      </ul>
    </Drawer>
  );
}
