import { types } from '../../data-type.ts';
import { sql, type Sql } from '../../sql.ts';
import { jsonArray } from '../../text-of.ts';
import { defineFunction, examples, type FunctionDefinition } from './define.ts';

function digest(name: string, engineName: Sql, start: string): FunctionDefinition {
  return defineFunction({
    name,
    summary: `The ${name.toUpperCase()} digest of text in UTF-8, in hexadecimal.`,
    params: { text: 'string' },
    returns: types.string,
    toSql: ({ text }) => sql`${engineName}(${text.sql})`,
    examples: examples({ [`left(${name}('abc'), 8)`]: start, [`${name}(null)`]: null }),
  });
}

export const hashFunctions = [
  digest('md5', sql`md5`, '90015098'),
  digest('sha1', sql`sha1`, 'a9993e36'),
  digest('sha256', sql`sha256`, 'ba7816bf'),
  defineFunction({
    name: 'hash',
    summary: 'A key for some values together, the same in every release: the MD5 digest of them as a JSON array.',
    params: { values: 'any...' },
    returns: types.string,
    toSql: ({ values }) => sql`md5(${jsonArray(values)})`,
    examples: examples({ "hash('a', null) == md5('[\"a\",null]')": true, "hash('ab', 'c') == hash('a', 'bc')": false }),
  }),
];
