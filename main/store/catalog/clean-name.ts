import { UserError } from '#shared/errors.ts';

const MAX_NAME_LENGTH = 255;

/** A name as it is stored and looked up. macOS spells accents in file names differently from a keyboard. */
export function normalName(name: string): string {
  return name.normalize('NFC').trim();
}

/** `what` starts the message: "A dataset's name". */
export function cleanName(name: string, what: string): string {
  const clean = normalName(name);
  if (clean === '') throw new UserError('refused', `${what} cannot be blank.`);
  if (clean.length > MAX_NAME_LENGTH)
    throw new UserError('refused', `${what} can have at most ${MAX_NAME_LENGTH} characters.`);
  if (/\p{Cc}/u.test(clean))
    throw new UserError('refused', `${what} cannot hold line breaks, tabs or other control characters.`);
  return clean;
}
