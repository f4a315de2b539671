import { z } from 'zod';
import { filePath } from './import.ts';
import { clearance, type Clearance } from './privacy.ts';

export const dictionaryFormat = z.enum(['html', 'xlsx', 'csv']);
export type DictionaryFormat = z.infer<typeof dictionaryFormat>;

export const dictionaryRequest = z.object({
  /** The format is its extension. */
  path: filePath,
  /** It holds only what a user with this clearance can see. */
  level: clearance.optional(),
  /** By default all. */
  datasets: z.array(z.string()).min(1).optional(),
});
export type DictionaryRequest = z.infer<typeof dictionaryRequest>;

export type WrittenDictionary = Readonly<{
  path: string;
  level: Clearance;
  datasetCount: number;
  attributeCount: number;
}>;

/** A dictionary is made to be handed on, so where levels are in use it is public unless the user says otherwise. */
export function defaultLevel(usesLevels: boolean, own: Clearance): Clearance {
  return usesLevels ? 'P1' : own;
}
