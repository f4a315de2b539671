import { isNested, isNumeric, type DataType } from '../data-type.ts';
import type { Expression } from '../language/syntax.ts';
import { ifComplete, namesIn, required, type StepColumn } from './kind.ts';
import { isSingle } from './presets.ts';
import { fillTemplate, matchTemplate, shapeOf } from './templates.ts';
import { parseTerm, readOperand, readTerm, writeOperand, writeTerm, type Operand } from './terms.ts';
import { sayList, sayOperand, sayTerm } from './wording.ts';

type Test = Readonly<{
  label: string;
  /** The label beside a date or time, and beside text. */
  timeLabel?: string;
  textLabel?: string;
  /** `a` is the subject, and `v0`, `v1` and so on are the operands. `…` stands for any number of them. */
  template: string;
  operands: 0 | 1 | 2 | 'list';
  /** The operand is put in lower case, as the template does with the subject. */
  ignoresCase?: true;
  suits: (type: DataType) => boolean;
}>;

const isText = ({ kind }: DataType): boolean => kind === 'string';
const isBoolean = ({ kind }: DataType): boolean => kind === 'boolean';
const hasValues = (type: DataType): boolean => isSingle(type) && !isBoolean(type);
const isOrdered = (type: DataType): boolean => hasValues(type) && !isText(type);
const isParsed = (type: DataType): boolean => isSingle(type) && !isText(type);
const canBeEmpty = ({ kind }: DataType): boolean => kind === 'string' || kind === 'array';
const always = (): boolean => true;

function onText(label: string, template: string): Test {
  return { label, template, operands: 1, ignoresCase: true, suits: isText };
}

function comparing(operator: string, label: string, timeLabel: string): Test {
  return { label, timeLabel, template: `a ${operator} v0`, operands: 1, suits: isOrdered };
}

// A condition is read as the first test that fits. Each "not" keeps nulls, as people expect of it.
const testTable = {
  'same-text': onText('is', 'lower(a) == v0'),
  'other-text': onText('is not', 'lower(a) != v0 OR a IS NULL'),
  equals: { label: 'is', textLabel: 'is exactly', template: 'a == v0', operands: 1, suits: hasValues },
  'not-equals': {
    label: 'is not',
    textLabel: 'is not exactly',
    template: 'a != v0 OR a IS NULL',
    operands: 1,
    suits: hasValues,
  },
  greater: comparing('>', 'is over', 'is after'),
  'at-least': comparing('>=', 'is at least', 'is on or after'),
  less: comparing('<', 'is under', 'is before'),
  'at-most': comparing('<=', 'is at most', 'is on or before'),
  between: { label: 'is between', template: 'a BETWEEN v0 AND v1', operands: 2, suits: isOrdered },
  'one-of': { label: 'is one of', template: 'a IN (…)', operands: 'list', suits: hasValues },
  'none-of': { label: 'is none of', template: 'a NOT IN (…) OR a IS NULL', operands: 'list', suits: hasValues },
  contains: onText('contains', 'contains(lower(a), v0)'),
  lacks: onText('does not contain', 'NOT contains(lower(a), v0) OR a IS NULL'),
  'starts-with': onText('starts with', 'starts_with(lower(a), v0)'),
  'ends-with': onText('ends with', 'ends_with(lower(a), v0)'),
  matches: { label: 'matches the pattern', template: 'matches(v0, a)', operands: 1, suits: isText },
  differs: { label: 'has a value other than', template: 'a != v0', operands: 1, suits: hasValues },
  'is-empty': { label: 'is empty', template: 'a IS EMPTY', operands: 0, suits: canBeEmpty },
  'is-not-empty': { label: 'is not empty', template: 'a IS NOT EMPTY', operands: 0, suits: canBeEmpty },
  'is-null': { label: 'is null', template: 'a IS NULL', operands: 0, suits: always },
  'is-not-null': { label: 'is not null', template: 'a IS NOT NULL', operands: 0, suits: always },
  misfit: { label: 'does not fit its type', template: 'is_misfit(a)', operands: 0, suits: isParsed },
  fits: { label: 'fits its type', template: 'NOT is_misfit(a)', operands: 0, suits: isParsed },
  'is-false': { label: 'is false', template: 'NOT a', operands: 0, suits: isBoolean },
  'is-true': { label: 'is true', template: 'a', operands: 0, suits: isBoolean },
} satisfies Record<string, Test>;

export type TestName = keyof typeof testTable;
export const tests: Readonly<Record<TestName, Test>> = testTable;

export type Condition = Readonly<{ subject: string; test: TestName; operands: readonly Operand[] }>;
export type Conditions = Readonly<{ match: 'all' | 'any'; conditions: readonly Condition[] }>;

const DATE = /^\d{4}-\d\d-\d\d$/;

export function testLabel(test: TestName, type: DataType | undefined): string {
  const { label, timeLabel = label, textLabel = label } = tests[test];
  if (type === undefined || isText(type)) return textLabel;
  return isNumeric(type) ? label : timeLabel;
}

/** A constant that was typed beside a column of this type. */
export function constantFor(type: DataType | undefined, text = ''): Operand {
  if (type && isNumeric(type)) return { kind: 'number', text };
  return { kind: type?.kind === 'timestamp' ? 'day' : 'text', text };
}

/** The condition with another test, and as many operands as that takes. */
export function withTest(condition: Condition, test: TestName, type: DataType | undefined): Condition {
  const { operands } = tests[test];
  const length = operands === 'list' ? Math.max(1, condition.operands.length) : operands;
  return {
    ...condition,
    test,
    operands: Array.from({ length }, (_, at) => condition.operands[at] ?? constantFor(type)),
  };
}

export function newCondition(column?: Pick<StepColumn, 'term' | 'type'>): Condition {
  const blank: Condition = { subject: column?.term ?? '', test: 'equals', operands: [] };
  return withTest(blank, column ? firstTest(column.type) : 'same-text', column?.type);
}

function firstTest(type: DataType): TestName {
  if (isNested(type)) return 'is-not-null';
  return isBoolean(type) ? 'is-true' : isText(type) ? 'same-text' : 'equals';
}

function templateOf(test: TestName, count: number): string {
  return tests[test].template.replace('…', Array.from({ length: count }, (_, at) => `v${at}`).join(', '));
}

function writeCondition({ subject, test, operands }: Condition): string {
  const term = writeTerm(subject);
  const values = operands.map((operand, at) => {
    const value = writeOperand(operand, `Type a value for ${sayTerm(subject)}.`);
    const isLower = operand.kind === 'text' && operand.text === operand.text.toLowerCase();
    return [`v${at}`, tests[test].ignoresCase && !isLower ? `lower(${value})` : value] as const;
  });
  const byDay = operands.length > 0 && operands.every(({ kind, text }) => kind === 'day' && DATE.test(text));
  return fillTemplate(templateOf(test, operands.length), {
    a: byDay ? `to_date(${term})` : term,
    ...Object.fromEntries(values),
  });
}

function readAs(test: TestName, expression: Expression, source: string): Condition | null {
  const negated = expression.kind === 'binary' && expression.left.kind === 'unary' ? expression.left.operand : null;
  const list = negated ?? expression;
  const { operands: arity, ignoresCase } = tests[test];
  const length = arity !== 'list' ? arity : list.kind === 'in' ? list.options.length : 1;
  const holes = matchTemplate(templateOf(test, length), expression);
  if (!holes?.a) return null;
  const operands = Array.from({ length }, (_, at) => holes[`v${at}`] ?? expression).map((value) =>
    readOperand((ignoresCase && matchTemplate('lower(a)', value)?.a) || value, source),
  );
  const areDays = length > 0 && operands.every(({ kind, text }) => kind === 'text' && DATE.test(text));
  const timestamp = areDays && matchTemplate('to_date(a)', holes.a)?.a;
  return {
    subject: readTerm(timestamp || holes.a, source),
    test,
    operands: timestamp ? operands.map(({ text }) => ({ kind: 'day', text })) : operands,
  };
}

/** Whatever fits no other test is a formula that "is true". */
function readCondition(expression: Expression, source: string): Condition {
  const shape = shapeOf(expression);
  for (const test of namesIn(tests)) {
    const condition = readAs(test, expression, source);
    if (condition && ifComplete(() => shapeOf(parseTerm(writeCondition(condition)))) === shape) return condition;
  }
  return { subject: readTerm(expression, source), test: 'is-true', operands: [] };
}

/** The parser makes BETWEEN two comparisons of the very same node, which is not a chain. */
function isChain(node: Expression): node is Extract<Expression, { kind: 'binary' }> {
  if (node.kind !== 'binary' || (node.operator !== 'AND' && node.operator !== 'OR')) return false;
  const { left, right } = node;
  return !(left.kind === 'binary' && right.kind === 'binary' && left.left === right.left);
}

/** The operands of a chain of AND or OR. One that is in brackets stays whole. */
export function chainOf(expression: Expression, operator: 'AND' | 'OR'): Expression[] {
  if (!isChain(expression) || expression.operator !== operator) return [expression];
  return [expression.left, expression.right].flatMap((side) =>
    side.kind === 'binary' && side.span.from < side.left.span.from ? side : chainOf(side, operator),
  );
}

/** Terms as operands of AND or OR. */
export function chained(terms: readonly string[]): string[] {
  return terms.map((term) => (terms.length > 1 && isChain(parseTerm(term)) ? `(${term})` : term));
}

export function readConditions(expression: Expression, source: string): Conditions {
  const isAny = isChain(expression) && expression.operator === 'OR';
  const whole = isAny ? readCondition(expression, source) : null;
  if (whole && whole.test !== 'is-true') return { match: 'all', conditions: [whole] };
  const conditions = chainOf(expression, isAny ? 'OR' : 'AND').map((part) => readCondition(part, source));
  return { match: isAny ? 'any' : 'all', conditions };
}

export function writeConditions({ match, conditions }: Conditions): { terms: string[]; operator: 'AND' | 'OR' } {
  const terms = chained(required(conditions, 'Add a condition.').map(writeCondition));
  return { terms, operator: match === 'all' ? 'AND' : 'OR' };
}

export function conditionsTerm(conditions: Conditions): string {
  const { terms, operator } = writeConditions(conditions);
  return terms.join(` ${operator} `);
}

function sayCondition({ subject, test, operands }: Condition): string {
  const { label, timeLabel = label } = tests[test];
  const isTime = operands.some(({ kind, text }) => kind !== 'number' && /^\d+[-:]\d\d/.test(text));
  const values = sayList(operands.map(sayOperand), test === 'between' ? 'and' : 'or');
  return `${sayTerm(subject)} ${isTime ? timeLabel : label} ${values}`.trimEnd();
}

export function sayConditions({ match, conditions }: Conditions): string {
  return sayList(conditions.map(sayCondition), match === 'all' ? 'and' : 'or');
}
