import { aggregateFunctions } from './aggregates.ts';
import { conversionFunctions } from './conversions.ts';
import { dateFunctions } from './dates.ts';
import type { FunctionDefinition } from './define.ts';
import { nullFunctions } from './nulls.ts';
import { textFunctions } from './text.ts';

export type { FunctionDefinition };

export const functionGroups: readonly Readonly<{ title: string; functions: readonly FunctionDefinition[] }>[] = [
  { title: 'Conversions', functions: conversionFunctions },
  { title: 'Text', functions: textFunctions },
  { title: 'Dates', functions: dateFunctions },
  { title: 'Nulls', functions: nullFunctions },
  { title: 'Aggregates', functions: aggregateFunctions },
];

export const functions: readonly FunctionDefinition[] = functionGroups.flatMap((group) => group.functions);

const byName = new Map(functions.map((definition) => [definition.name, definition]));

/** Function names ignore case. */
export function findFunction(name: string): FunctionDefinition | undefined {
  return byName.get(name.toLowerCase());
}
