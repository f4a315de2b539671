import { useCommand } from '#renderer/api/use-command.ts';
import { plural } from '#renderer/ui/format.ts';
import type { PropertyEdit } from '#shared/commands.ts';
import { isCleared, PRIVACY_KEY, type Clearance, type Level } from '#shared/features/privacy.ts';
import { hasRole } from '#shared/features/users.ts';
import type { Property } from '#shared/model.ts';
import { editProperties } from './reason-dialog.tsx';

/** Without an attribute it is the dataset's default. */
export type LevelTarget = Pick<Property, 'dataset' | 'attribute'>;

/** A null level removes the tag. */
type LevelChange = LevelTarget & Readonly<{ level: Clearance | null }>;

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

function setLevels(changes: readonly LevelChange[]): Promise<boolean> {
  const unchanged = changes.every(({ level }) => level === null) ? 'There was no tag to remove' : 'Already tagged so';
  return editProperties(editsOf(changes), () => describe(changes), unchanged);
}

function editsOf(changes: readonly LevelChange[]): PropertyEdit[] {
  return changes.map(({ dataset, attribute, level }) => ({ dataset, attribute, key: PRIVACY_KEY, value: level }));
}

function describe(changes: readonly LevelChange[]): string {
  const [first] = changes;
  const noun = changes.every(({ attribute }) => attribute === null) ? 'dataset' : 'attribute';
  const subject = first && changes.length === 1 ? (first.attribute ?? first.dataset) : plural(changes.length, noun);
  if (!first || changes.some(({ level }) => level !== first.level)) return `Set the levels of ${subject}`;
  return first.level === null ? `Removed the level of ${subject}` : `Set ${subject} to ${first.level}`;
}
