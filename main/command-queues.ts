import pLimit, { type LimitFunction } from 'p-limit';
import type { CommandName, Input } from '#shared/commands.ts';

const ofDataset = ({ dataset }: { dataset: string }): string => `dataset ${dataset}`;
const ofProject = ({ project }: { project: string }): string => `project ${project}`;

/** Each queue also has the reads that must see all that was sent before them. */
const queues: { readonly [Name in CommandName]?: (input: Input<Name>) => string } = {
  'rows.edit': ofDataset,
  'history.undo': ofDataset,
  'history.redo': ofDataset,
  'mastering.decide': ofProject,
  'mastering.undo': ofProject,
  'mastering.pairs': ofProject,
  'taxonomy.change': ofProject,
  'categories.label': ofProject,
  'categories.review': ofProject,
  'draft.save': () => 'drafts',
  'draft.get': () => 'drafts',
  'arrangement.save': () => 'arrangements',
  'arrangement.get': () => 'arrangements',
};

export function isQueued(name: CommandName): boolean {
  return name in queues;
}

/**
 * Runs a user's quick changes to one thing in the order in which they arrive. A window shows them as done and sends
 * them at once. If it queued them itself, a reload would lose those that were waiting.
 */
export class CommandQueues {
  readonly #turns = new Map<string, LimitFunction>();

  run<Name extends CommandName, Result>(name: Name, input: Input<Name>, work: () => Promise<Result>): Promise<Result> {
    const key = queues[name]?.(input);
    if (key === undefined) return work();
    const turn = this.#turns.get(key) ?? pLimit(1);
    this.#turns.set(key, turn);
    return turn(work);
  }
}
