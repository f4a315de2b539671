import { types } from '../../data-type.ts';
import { PRIVACY_KEY } from '../../features/privacy.ts';
import { closestName, listNames } from '../../names.ts';
import { sql, sqlList } from '../../sql.ts';
import { literal, type Column, type Value } from '../plan.ts';
import type { DatasetSchema } from '../schema.ts';
import { ScriptError } from '../script-error.ts';
import type { ColumnChoice, Expression, ExpressionOf } from '../syntax.ts';
import type { Context } from './context.ts';
import type { Scope } from './scope.ts';
import type { Columns, Table } from './table.ts';

type Attribute = Readonly<{ dataset: DatasetSchema; name: string }>;

/** The attributes that the script has read so far, by ID. */
function knownAttributes({ datasets }: Context): Map<number, Attribute> {
  return new Map(
    [...datasets.values()].flatMap((dataset) =>
      dataset.attributes.map(({ id, name }) => [id, { dataset, name }] as const),
    ),
  );
}

/** Privacy is the one key whose value on a dataset is the default for its attributes. */
function attributeProperty(context: Context, { dataset, name }: Attribute, key: string): string | null {
  return (
    context.property(dataset.name, name, key) ??
    (key === PRIVACY_KEY ? context.property(dataset.name, null, key) : null)
  );
}

/** Of several attributes, the first that has the property; for privacy the strictest, where unclassified is strictest of all. */
function sharedProperty(context: Context, attributes: readonly Attribute[], key: string): string | null {
  const all = attributes.map((attribute) => attributeProperty(context, attribute, key));
  const values = all.filter((value) => value !== null);
  if (key !== PRIVACY_KEY) return values[0] ?? null;
  return values.length < all.length ? null : (values.sort().at(-1) ?? null);
}

function keyHint(context: Context, key: string): string {
  const keys = new Set(context.properties.map((property) => property.key));
  const closest = keys.has(key) ? undefined : closestName(key, keys);
  return closest === undefined ? '' : ` Did you mean "${closest}"?`;
}

export function checkProperty({ args, span }: ExpressionOf<'call'>, scope: Scope): Value {
  const { context, source } = scope;
  const [written, reference] = args.toReversed();
  if (written?.kind !== 'string')
    throw new ScriptError(written?.span ?? span, "property needs its key written out, such as 'country'.");
  const key = written.value;
  const lacking = (datasets: readonly DatasetSchema[], subject: string): void => {
    const names = listNames(datasets.map(({ name }) => name));
    if (datasets.length > 0)
      context.note(
        span,
        `There is no "${key}" property on ${subject}${names}, so it is null there.${keyHint(context, key)}`,
      );
  };

  let valueIn = (dataset: DatasetSchema): string | null => context.property(dataset.name, null, key);
  let subject = '';
  if (reference !== undefined) {
    const attributes = attributesOf(context, columnOf(reference, scope));
    const within = (dataset: DatasetSchema): Attribute[] => attributes.filter((one) => one.dataset.id === dataset.id);
    const datasets = [...new Set(attributes.map(({ dataset }) => dataset))];
    subject = `the attribute behind ${context.textAt(reference.span)} in `;
    valueIn = (dataset) => sharedProperty(context, within(dataset), key);
    // A joined column is the same attribute in every row.
    if (datasets.length === 1 && !source?.datasets.some((dataset) => within(dataset).length > 0)) {
      const value = sharedProperty(context, attributes, key);
      if (value === null) lacking(datasets, subject);
      return { ...literal(value, types.string), property: { key, datasets: datasets.map(({ name }) => name) } };
    }
  }
  if (source === undefined) {
    throw new ScriptError(
      span,
      'These rows do not each come from one dataset, so they have no properties.',
      'Save the property as a column before GROUP, MERGE or PIVOT.',
    );
  }
  const values = new Map(source.datasets.map((dataset) => [String(dataset.id), valueIn(dataset)]));
  lacking(
    source.datasets.filter(({ id }) => values.get(String(id)) === null),
    subject,
  );
  const whens = Array.from(values, ([id, value]) => sql`WHEN ${Number(id)} THEN ${value}`);
  return {
    kind: 'call',
    type: types.string,
    property: {
      key,
      datasets: source.datasets.filter(({ id }) => values.get(String(id)) !== null).map(({ name }) => name),
    },
    args: [source.id],
    operation: {
      toSql: ([id]) => sql`CAST(CASE ${id?.sql ?? null} ${sqlList(whens, sql` `)} END AS VARCHAR)`,
      fold: ([id]) => values.get(id ?? '') ?? null,
    },
  };
}

function columnOf(reference: Expression, scope: Scope): Column {
  if (reference.kind !== 'column')
    throw new ScriptError(reference.span, 'property needs a column here.', "Write property(column, 'key').");
  const variable = reference.qualifier ? undefined : scope.variables.get(reference.name.text);
  if (variable === undefined) return scope.column(reference);
  if (variable.kind === 'column') return variable.column;
  throw new ScriptError(reference.span, 'An element of an array has no properties.', 'Name the column.');
}

function attributesOf(context: Context, { standsFor }: Column): Attribute[] {
  const known = knownAttributes(context);
  return [...(standsFor ?? [])].flatMap((id) => known.get(id) ?? []);
}

type Test = (valueOf: (key: string) => string | null) => boolean | null;

/** A condition in which names are property keys. As everywhere, a comparison with null is null. */
function propertyTest(condition: Expression, keys: Set<string>): Test {
  const refuse = ({ span }: Expression): never => {
    throw new ScriptError(
      span,
      'COLUMNS compares property keys with written-out text.',
      "Write COLUMNS(privacy IN ('P3', 'P4')). It knows ==, !=, IN, IS NULL, AND, OR and NOT.",
    );
  };
  const keyOf = (operand: Expression): string => {
    const key = operand.kind === 'column' && !operand.qualifier ? operand.name.text : refuse(operand);
    keys.add(key);
    return key;
  };
  const oneOf = (operand: Expression, options: readonly Expression[]): Test => {
    const key = keyOf(operand);
    const texts = new Set(options.map((option) => (option.kind === 'string' ? option.value : refuse(option))));
    return (valueOf) => {
      const value = valueOf(key);
      return value === null ? null : texts.has(value);
    };
  };
  const not =
    (test: Test): Test =>
    (valueOf) => {
      const result = test(valueOf);
      return result === null ? null : !result;
    };
  if (condition.kind === 'in') return oneOf(condition.value, condition.options);
  if (condition.kind === 'unary' && condition.operator === 'NOT') return not(propertyTest(condition.operand, keys));
  if (condition.kind === 'unary' && condition.operator !== '-') {
    const key = keyOf(condition.operand);
    return (valueOf) => valueOf(key) === null;
  }
  if (condition.kind !== 'binary') return refuse(condition);
  const { operator, left, right } = condition;
  if (operator === '==') return oneOf(left, [right]);
  if (operator === '!=') return not(oneOf(left, [right]));
  if (operator !== 'AND' && operator !== 'OR') return refuse(condition);
  const sides = [left, right].map((side) => propertyTest(side, keys));
  const deciding = operator === 'OR';
  return (valueOf) => {
    const results = sides.map((side) => side(valueOf));
    return results.includes(deciding) ? deciding : results.includes(null) ? null : !deciding;
  };
}

/** The columns of which some, or every, attribute meets the condition. A computed column has no attributes. */
export function columnsByProperty(
  context: Context,
  table: Table,
  { condition, span }: Extract<ColumnChoice, { kind: 'by-property' }>,
  quantifier: 'some' | 'every',
): Columns {
  const keys = new Set<string>();
  const test = propertyTest(condition, keys);
  const known = knownAttributes(context);
  const meets = (id: number): boolean => {
    const attribute = known.get(id);
    return attribute !== undefined && test((key) => attributeProperty(context, attribute, key)) === true;
  };
  const chosen = [...table.columns].filter(([, { standsFor }]) => standsFor?.size && [...standsFor][quantifier](meets));
  if (chosen.length === 0) {
    context.note(
      span,
      `${context.textAt(span)} chooses no column.${[...keys].map((key) => keyHint(context, key)).join('')}`,
    );
  }
  return new Map(chosen);
}
