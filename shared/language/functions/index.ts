import { aggregateFunctions, windowFunctions } from './aggregates.ts';
import { arrayFunctions } from './arrays.ts';
import { conversionFunctions } from './conversions.ts';
import { dateFunctions } from './dates.ts';
import { describeFunction, examples, type FunctionDefinition, type Implementation } from './define.ts';
import { disguiseFunctions } from './disguises.ts';
import { hashFunctions } from './hashes.ts';
import { nullFunctions } from './nulls.ts';
import { numberFunctions } from './numbers.ts';
import { patternFunctions } from './patterns.ts';
import { recordFunctions } from './records.ts';
import { similarityFunctions } from './similarity.ts';
import { textFunctions } from './text.ts';
import { seriesFunctions } from './series.ts';

export type { FunctionDefinition };

const property = describeFunction({
  name: 'property',
  summary:
    'A property of the dataset that the row came from, or of the attribute behind a column there. Null if it has none.',
  params: { column: 'any?', key: 'constant' },
  examples: examples({ "property('country')": 'NO', "property(x, 'unit')": 'kg', "isnull(property('owner'))": true }),
});

export const functionGroups: readonly Readonly<{ title: string; functions: readonly FunctionDefinition[] }>[] = [
  { title: 'Conversions', functions: conversionFunctions },
  { title: 'Text', functions: textFunctions },
  { title: 'Regular expressions', functions: patternFunctions },
  { title: 'Similarity', functions: similarityFunctions },
  { title: 'Numbers', functions: numberFunctions },
  { title: 'Dates', functions: dateFunctions },
  { title: 'Series', functions: seriesFunctions },
  { title: 'Arrays', functions: arrayFunctions },
  { title: 'Records and JSON', functions: recordFunctions },
  { title: 'Hashes', functions: hashFunctions },
  { title: 'De-identifying', functions: disguiseFunctions },
  { title: 'Properties', functions: [property] },
  { title: 'Nulls', functions: nullFunctions },
  { title: 'Aggregates', functions: aggregateFunctions },
  { title: 'Window functions', functions: windowFunctions },
];

export const functions: readonly FunctionDefinition[] = functionGroups.flatMap((group) => group.functions);

const byName = new Map(functions.map((definition) => [definition.name, definition]));

/** For a function that the checker calls on the script's behalf. */
export function implementationOf(name: string): Implementation {
  const implementation = byName.get(name)?.implementation;
  if (!implementation) throw new Error(`There is no function named ${name}.`);
  return implementation;
}

/** Function names ignore case. */
export function findFunction(name: string): FunctionDefinition | undefined {
  return byName.get(name.toLowerCase());
}
