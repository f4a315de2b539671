import { EyeOff, Shield } from 'lucide-react';
import type { ReactNode } from 'react';
import { Banner } from '#renderer/ui/banner.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { plural } from '#renderer/ui/format.ts';
import { describeSource, type ViewPrivacy } from '#shared/features/privacy.ts';
import { LevelMenu } from './level-menu.tsx';

const MAX_NAMED = 6;

export function WithheldNotice({ withheld }: Pick<ViewPrivacy, 'withheld'>): ReactNode {
  if (withheld.length === 0) return null;
  const names = withheld.map(({ name, level }) => `${name} (${level})`);
  return (
    <Banner tone="quiet" icon={EyeOff} label="Withheld columns">
      <b>{plural(names.length, 'column is', 'columns are')} withheld</b>, above your clearance:{' '}
      <span title={names.join('\n')}>
        {names.slice(0, MAX_NAMED).join(', ')}
        {names.length > MAX_NAMED && ` and ${names.length - MAX_NAMED} more`}.
      </span>
    </Banner>
  );
}

/** Says nothing unless the floor changes a column's level. */
export function FloorNotice({ floor }: Pick<ViewPrivacy, 'floor'>): ReactNode {
  if (!floor?.raises) return null;
  const { level, role } = floor;
  const trigger = <Button>{level === 'Unclassified' ? 'Classify it' : 'Change its level'}</Button>;
  return (
    <Banner
      tone="quiet"
      icon={Shield}
      label="Privacy floor"
      actions={floor.dataset !== '' && <LevelMenu target={floor} level={level} trigger={trigger} />}
    >
      <b>{describeSource(floor)}</b> decides the {role}, so{' '}
      {level === 'Unclassified' ? 'no column is classified until it is' : `every column is at least ${level}`}.
    </Banner>
  );
}
