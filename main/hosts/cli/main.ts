import { CommanderError } from 'commander';
import { asUserError } from '#shared/protocol/as-user-error.ts';
import { reportFailure } from './diagnostics.ts';
import { createProgram } from './program.ts';
import { Session } from './session.ts';

const exitCodes = { success: 0, failed: 1, wrongUsage: 2 } as const;

const controller = new AbortController();
const session = new Session(controller.signal);

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? exitCodes.success : exitCodes.wrongUsage;
  // A closed pipe, as when `head` has read enough, is not a failure.
  if (session.output.isClosedByReader) return exitCodes.success;
  reportFailure(asUserError(error).failure);
  return exitCodes.failed;
}

async function run(): Promise<void> {
  process.exitCode = await createProgram(session)
    .parseAsync()
    .then(() => exitCodes.success, exitCodeFor);
  await session.close();
  // Exits at once, because output that a stalled pipe has not taken would keep a cancelled command alive.
  if (controller.signal.aborted) process.exit();
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGBREAK']) process.on(signal, () => controller.abort());
process.on('uncaughtException', (error) => process.exit(exitCodeFor(error)));
// A closed standard error must not stop the work.
process.stderr.on('error', () => {});

// Not awaited: a top-level await would deadlock with any lazily loaded chunk that imports this one.
void run();
