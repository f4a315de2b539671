import type { CallOptions, CommandName, Input, Output } from './commands.ts';
import type { Notice } from './model.ts';

/** The app as its hosts see it, whether in the same process or across a port. */
export type Client = Readonly<{
  /** Validates the input and runs the command. Rejects with a `UserError` and nothing else. */
  call<Name extends CommandName>(name: Name, input: Input<Name>, options?: CallOptions<Name>): Promise<Output<Name>>;
  /** Returns the function that unsubscribes. */
  subscribe(listener: (notice: Notice) => void): () => void;
}>;
