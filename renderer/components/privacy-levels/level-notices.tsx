import { EyeOff, Lock, Shield } from 'lucide-react';
import type { ReactNode } from 'react';
import { Banner } from '#renderer/ui/banner.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState } from '#renderer/ui/feedback.tsx';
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

/** Stands above a script or form that has gaps. */
export function ReadOnlyNotice(): ReactNode {
  return (
    <Banner tone="quiet" icon={Lock} label="Withheld values">
      <b>Read-only.</b> This holds values above your clearance. Only someone who can see them can change it.
    </Banner>
  );
}

/** Stands in for the rows of a script with gaps. */
export function WithheldPreview(): ReactNode {
  return <EmptyState icon={EyeOff} title="No preview" text="These rows depend on what is withheld." />;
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
