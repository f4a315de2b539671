import { findTimeUnit } from '../functions/time-units.ts';
import { ScriptError } from '../script-error.ts';
import type { FrameBound, NamedExpression, PivotBranch, StatementBody, WindowFrame } from '../syntax.ts';
import type { Cursor } from './cursor.ts';
import { parseExpression } from './parse-expression.ts';
import {
  parseColumnChoices,
  parseExpressions,
  parseMergeKeys,
  parseNamedExpression,
  parseNamedExpressions,
  parseOrder,
  parseRow,
} from './parse-pieces.ts';

export function parsePivot(cursor: Cursor): StatementBody {
  const items = parseNamedExpressions(cursor);
  if (cursor.word() === 'WHEN' && items.every(({ alias }) => alias === null)) return parsePivotBranches(cursor, items);
  cursor.expect('FOR', 'Write PIVOT sum(amount) FOR column BY key.');
  const subject = parseExpression(cursor, 'before IN');
  const values = cursor.accept('IN') ? cursor.bracketed(() => parseNamedExpression(cursor)) : null;
  const keys = cursor.accept('BY') ? parseNamedExpressions(cursor) : [];
  return { kind: 'pivot-for', aggregates: items, subject, values, keys };
}

/** Tamr's form. */
function parsePivotBranches(cursor: Cursor, items: readonly NamedExpression[]): StatementBody {
  const hint = "Write PIVOT column WHEN 'value' SELECT amount AS name … MERGE BY key.";
  const columns = items.map(({ expression }) => expression);
  const branches: PivotBranch[] = [];
  const addBranch = (values: PivotBranch['values']): void => {
    cursor.expect('SELECT', hint);
    branches.push({ values, outputs: parseNamedExpressions(cursor) });
  };
  while (cursor.accept('WHEN')) {
    const from = cursor.offset;
    const values = parseExpressions(cursor);
    if (values.length !== columns.length)
      throw new ScriptError(cursor.spanFrom(from), 'WHEN needs one value for each column after PIVOT.');
    addBranch(values);
  }
  if (cursor.accept('ELSE')) addBranch(null);
  cursor.expect('MERGE', hint);
  return { kind: 'pivot', columns, branches, keys: parseMergeKeys(cursor) };
}

export function parseUnpivot(cursor: Cursor): StatementBody {
  if (cursor.word() === '(') {
    const rows = [parseRow(cursor)];
    while (cursor.accept(',') || cursor.word() === '(') rows.push(parseRow(cursor));
    return { kind: 'unpivot', rows };
  }
  const hint = 'Write UNPIVOT * EXCEPT (id) INTO name, value.';
  const columns = parseColumnChoices(cursor);
  const hasExcept = cursor.accept('EXCEPT');
  const isBracketed = hasExcept && cursor.accept('(');
  const except = hasExcept ? parseColumnChoices(cursor) : [];
  if (isBracketed) cursor.expect(')');
  cursor.expect('INTO', hint);
  const name = cursor.name('a name for the column of names');
  cursor.expect(',', hint);
  return { kind: 'unpivot-columns', columns, except, name, value: cursor.name('a name for the column of values') };
}

export function parseWindow(cursor: Cursor): StatementBody {
  const items = parseNamedExpressions(cursor);
  const keys = cursor.accept('BY') || cursor.accept('PARTITION', 'BY') ? parseExpressions(cursor) : [];
  const order = cursor.accept('ORDER') ? parseOrder(cursor) : [];
  return { kind: 'window', items, keys, order, frame: parseFrame(cursor) };
}

function parseFrame(cursor: Cursor): WindowFrame | null {
  const from = cursor.offset;
  const unit = cursor.accept('ROWS') ? 'rows' : cursor.accept('RANGE') ? 'range' : null;
  if (unit === null) return null;
  const isBetween = cursor.accept('BETWEEN');
  const first = parseBound(cursor, unit);
  if (isBetween || cursor.word() === 'AND') {
    cursor.expect('AND');
    return { unit, start: first, end: parseBound(cursor, unit), span: cursor.spanFrom(from) };
  }
  const current: FrameBound = { distance: '0', timeUnit: null, follows: false };
  const [start, end] = first.follows ? [current, first] : [first, current];
  return { unit, start, end, span: cursor.spanFrom(from) };
}

function parseBound(cursor: Cursor, unit: WindowFrame['unit']): FrameBound {
  if (cursor.accept('CURRENT', 'ROW')) return { distance: '0', timeUnit: null, follows: false };
  const hint = `Write ${unit === 'rows' ? 'ROWS 6 PRECEDING' : 'RANGE 6 DAYS PRECEDING'}, or BETWEEN … PRECEDING AND … FOLLOWING.`;
  const measure = cursor.accept('UNBOUNDED') ? { distance: null, timeUnit: null } : parseDistance(cursor, unit, hint);
  const follows = cursor.accept('FOLLOWING');
  if (!follows && !cursor.accept('PRECEDING')) throw cursor.unexpected('PRECEDING or FOLLOWING', hint);
  return { ...measure, follows };
}

/** `6`, `6 DAYS`, or as in SQL `INTERVAL 6 DAY` and `INTERVAL '6 days'`. */
function parseDistance(cursor: Cursor, unit: WindowFrame['unit'], hint: string): Omit<FrameBound, 'follows'> {
  const isInterval = cursor.accept('INTERVAL');
  const token = cursor.peek();
  const written = token?.kind === 'string' && isInterval ? token.text.slice(1, -1) : (token?.text ?? '');
  const [, distance, quoted] = /^(\d{1,9}(?:\.\d{1,9})?)(?: +(\w+))?$/.exec(written) ?? [];
  if (token === undefined || distance === undefined)
    throw cursor.unexpected('a number, UNBOUNDED or CURRENT ROW', hint);
  cursor.advance();
  const timeUnit = findTimeUnit(quoted ?? cursor.word()) ?? null;
  if (timeUnit && quoted === undefined) cursor.advance();
  const span = cursor.spanFrom(token.from);
  if (quoted !== undefined && timeUnit === null)
    throw new ScriptError(span, `"${quoted}" is not a unit of time.`, hint);
  if (timeUnit && unit === 'rows')
    throw new ScriptError(span, 'ROWS counts rows, not time.', 'For a span of time, write RANGE 6 DAYS PRECEDING.');
  if (distance.includes('.') && (timeUnit || unit === 'rows'))
    throw new ScriptError(span, 'This must be a whole number.');
  return { distance, timeUnit };
}
