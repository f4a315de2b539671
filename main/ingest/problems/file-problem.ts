/** Why a file cannot be imported, worded to follow `Cannot import "name": `. Readers need not know the name. */
export class FileProblem extends Error {
  readonly hint: string | undefined;

  constructor(cause: string, hint?: string) {
    super(cause);
    this.hint = hint;
  }
}

/** The file is whole, but holds neither a record nor a header. */
export class EmptyFile extends FileProblem {}

export const COPY_AGAIN = 'Export or download the file again.';
