import { elementOf } from '../../data-type.ts';
import { holdsText } from '../../text-order.ts';
import type { Value } from '../plan.ts';
import type { Expression, Statement } from '../syntax.ts';
import type { Table } from './table.ts';

// Release 0.1.0 gave other results under these rules, so the outputs that it made with them are out of date.

export type RevisedRule = 'arithmetic' | 'the order of text' | 'patterns';

const comparingFunctions = ['min', 'max', 'mode', 'greatest', 'least', 'collect_distinct', 'sort'];

export function ruleOfExpression(expression: Expression, value: Value): RevisedRule | null {
  if (expression.kind === 'number') return /^[^eE]*\.\d+$/.test(expression.text) ? 'arithmetic' : null;
  if (value.fraction) return 'arithmetic';
  if (expression.kind === 'binary') {
    const comparesText = value.kind === 'call' && value.args.some(({ type }) => holdsText(type));
    return /^[<>]/.test(expression.operator) && comparesText ? 'the order of text' : null;
  }
  if (expression.kind !== 'call') return null;
  const name = expression.name.text.toLowerCase().replace('array.', '');
  if (['round', 'avg', 'median'].includes(name) && value.type.kind === 'double') return 'arithmetic';
  if (comparingFunctions.includes(name) && holdsText(elementOf(value.type))) return 'the order of text';
  const [pattern] = expression.args;
  const hasClasses = pattern?.kind !== 'string' || /\\[wsb]/i.test(pattern.value);
  return /^(matches|regex_)/.test(name) && hasClasses ? 'patterns' : null;
}

export function ruleOfStatement({ kind }: Statement, { relation }: Table): RevisedRule | null {
  const last = relation.op === 'compute' ? relation.input : relation;
  const keys = last.op === 'window' ? last.within : relation.order;
  const sortsText = kind === 'merge' || kind === 'pivot' || keys.some(({ column }) => holdsText(column.type));
  return sortsText ? 'the order of text' : null;
}
