import type { CommandName, EventOf, Input, Output } from '#shared/commands.ts';
import type { Notice } from '#shared/model.ts';
import type { Engine } from '#main/engine/engine.ts';
import type { Jobs } from './jobs/jobs.ts';
import type { Actor } from '#main/privacy/actor.ts';
import type { CatalogOnlyCommand } from '#main/privacy/guards.ts';
import type { ResultCache } from '#main/query/result-cache.ts';
import type { StagedFiles } from '#main/ingest/staged-files.ts';
import type { Session } from '#main/privacy/session.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';

/** What lives as long as the app has a workspace open, and who is using it. */
export type Services = Readonly<{
  workspace: Workspace;
  engine: Engine;
  jobs: Jobs;
  results: ResultCache;
  staged: StagedFiles;
  session: Session;
  announce: (notice: Notice) => void;
  actor: Actor;
}>;

/** One command being carried out. */
export type Call<Event = never> = Services &
  Readonly<{
    signal: AbortSignal;
    emit: (event: Event) => Promise<void>;
    /** A file that the command has written, as its user knows it. */
    describeFile: (path: string) => string;
    /** Waits until no row that the catalog has let go of is left on disk. The command must read no more after it. */
    removeUnusedFiles: (signal: AbortSignal) => Promise<void>;
  }>;

/** A handler whose guard says that it reads no rows has no means to. */
type CallOf<Name extends CommandName> = Omit<
  Call<EventOf<Name>>,
  Name extends CatalogOnlyCommand ? 'engine' | 'results' : never
>;

/** A handler with no result returns nothing, and its caller gets null. */
type ResultOf<Name extends CommandName> = Output<Name> extends null ? void : Output<Name>;

export type Handlers = {
  readonly [Name in CommandName]: (input: Input<Name>, call: CallOf<Name>) => Promise<ResultOf<Name>>;
};

/** The handlers of the commands whose names start with one of the prefixes. */
export type HandlersOf<Prefix extends string> = Pick<Handlers, Extract<CommandName, `${Prefix}.${string}`>>;
