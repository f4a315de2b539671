import { UserError } from '../errors.ts';

export function asUserError(error: unknown): UserError {
  if (error instanceof UserError) return error;
  return new UserError('internal', error instanceof Error ? error.message : 'Something went wrong.');
}
