import { z } from 'zod';
import { commands, type CommandName } from '../commands.ts';
import type { Failure } from '../errors.ts';
import type { Notice } from '../model.ts';

/** How many events of one call may be on their way before the command has to wait for its reader. */
export const EVENT_WINDOW = 8;

const id = z.int();

/** Only the envelope is checked here. The app checks `name` and `input` against the command table. */
export const request = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('call'), id, name: z.string(), input: z.unknown() }),
  z.object({ kind: z.literal('acknowledge'), id }),
  z.object({ kind: z.literal('cancel'), id }),
]);
export type Request = z.infer<typeof request>;

export const reply = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('event'), id, event: z.unknown() }),
  z.object({ kind: z.literal('result'), id, result: z.unknown().optional() }),
  z.object({
    kind: z.literal('failure'),
    id,
    failure: objectWith<Failure>({ code: z.string(), message: z.string() }),
  }),
  z.object({ kind: z.literal('notice'), notice: objectWith<Notice>({ kind: z.string() }) }),
]);
export type Reply = z.infer<typeof reply>;

function objectWith<Value>(shape: z.ZodRawShape): z.ZodType<Value> {
  const schema = z.object(shape);
  return z.custom<Value>((value) => schema.safeParse(value).success);
}

export function isCommandName(name: string): name is CommandName {
  return Object.hasOwn(commands, name);
}

/** These change no catalog, but write a file or stop a job. */
const OTHER_EFFECTS: ReadonlySet<CommandName> = new Set([
  'export.run',
  'project.export',
  'backup.create',
  'backup.restore',
  'draft.save',
  'arrangement.save',
  'job.cancel',
]);

/** Whether a command has side effects, so that it must finish even if its caller has gone. */
export function hasEffect(name: CommandName): boolean {
  return commands[name].access === 'write' || OTHER_EFFECTS.has(name);
}
