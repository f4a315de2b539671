import { call } from '#renderer/api/connection.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { plural } from '#renderer/ui/format.ts';
import { offerUndo } from '#renderer/ui/toasts.ts';
import type { Property } from '#shared/model.ts';
import { isCleared, parseClearance, PRIVACY_KEY, type Clearance, type Level } from '#shared/privacy.ts';
import { hasRole } from '#shared/users.ts';
import { withReason } from './reason-dialog.tsx';

/** Without an attribute it is the dataset's default. */
export type LevelTarget = Pick<Property, 'dataset' | 'attribute'>;

/** A null level removes the tag. */
export type LevelChange = LevelTarget & Readonly<{ level: Clearance | null }>;

export type LevelSetter = Readonly<{
  /** Whether the user may change the level of something that now has this one. */
  canChange: (current: Level) => boolean;
  /** One write, with an Undo. It asks for a reason where one is needed, and gives false if the user backs out. */
  setLevels: (changes: readonly LevelChange[]) => Promise<boolean>;
}>;

export function useSetLevels(): LevelSetter {
  const user = useCommand('workspace.info', {}).data;
  return {
    canChange: (current) => user !== undefined && hasRole(user.role, 'curator') && isCleared(user.clearance, current),
    setLevels,
  };
}

async function setLevels(changes: readonly LevelChange[]): Promise<boolean> {
  const addressOf = ({ dataset, attribute }: LevelTarget): string => JSON.stringify([dataset, attribute]);
  const tags = (await call('property.list', {})).filter(({ key }) => key === PRIVACY_KEY);
  const earlier = new Map(tags.map((tag) => [addressOf(tag), parseClearance(tag.value)]));
  if (!(await write(changes))) return false;
  offerUndo(describe(changes), () =>
    write(changes.map((change) => ({ ...change, level: earlier.get(addressOf(change)) ?? null }))),
  );
  return true;
}

function write(changes: readonly LevelChange[]): Promise<boolean> {
  const properties = changes.map(({ dataset, attribute, level }) => ({
    dataset,
    attribute,
    key: PRIVACY_KEY,
    value: level,
  }));
  return withReason((reason) => call('property.setMany', { properties, reason }));
}

function describe(changes: readonly LevelChange[]): string {
  const [first] = changes;
  const noun = changes.every(({ attribute }) => attribute === null) ? 'dataset' : 'attribute';
  const subject = first && changes.length === 1 ? (first.attribute ?? first.dataset) : plural(changes.length, noun);
  if (!first || changes.some(({ level }) => level !== first.level)) return `Set the levels of ${subject}`;
  return first.level === null ? `Removed the level of ${subject}` : `Set ${subject} to ${first.level}`;
}
