import type { Command } from 'commander';
import { wholeNumber } from './arguments.ts';
import type { Session } from './session.ts';

export function addUndelete(
  group: Command,
  session: Session,
  command: 'dataflow.undelete' | 'project.undelete',
  noun: string,
): void {
  group
    .command('undelete')
    .description(`bring back a deleted ${noun}`)
    .argument('<id>', 'the ID that deleted lists', wholeNumber())
    .option('--name <name>', 'a new name for it')
    .action(async (id: number, { name }: { name?: string }) => {
      await session.call(command, { id, name });
    });
}
