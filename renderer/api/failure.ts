import { UserError, type Failure } from '#shared/errors.ts';

export function failureOf(error: unknown): Failure {
  if (error instanceof UserError) return error.failure;
  return { code: 'internal', message: error instanceof Error ? error.message : String(error) };
}
