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

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
