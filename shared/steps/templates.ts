import type { Expression, Statement } from '../language/syntax.ts';
import { tokenize } from '../language/tokens.ts';
import { ifComplete } from './kind.ts';
import { parseTerm } from './terms.ts';

// A template is an expression with holes, such as `left(a, s)`: a hole is a letter, perhaps with a number. The same
// template writes an expression and recognises it.

const HOLE = /^[a-z]\d*$/;

export type Holes<Filling> = Readonly<Record<string, Filling | undefined>>;

/** Equal for two pieces of script that differ only in layout, comments, brackets or the spelling of keywords. */
export function shapeOf(node: Expression | Statement): string {
  return JSON.stringify(node, (key, value: unknown) => {
    if (key === 'span' || key === 'manualIds') return value === null ? null : true;
    return isCall(value) ? { ...value, name: value.name.text.toLowerCase() } : value;
  });
}

function isCall(value: unknown): value is Extract<Expression, { kind: 'call' }> {
  return typeof value === 'object' && value !== null && 'kind' in value && value.kind === 'call';
}

/** What tells a node from others, and the expressions directly inside it. */
function partsOf(node: Expression): readonly [string, readonly Expression[]] {
  switch (node.kind) {
    case 'call':
      return [`${node.name.text.toLowerCase()}()`, node.args];
    case 'unary':
      return [node.operator, [node.operand]];
    case 'binary':
      return [node.operator, [node.left, node.right]];
    case 'in':
      return ['IN', [node.value, ...node.options]];
    default:
      return [shapeOf(node), []];
  }
}

/** What stands in each hole, or null if the expression is of another form. */
export function matchTemplate(template: string, expression: Expression): Holes<Expression> | null {
  const holes: Record<string, Expression | undefined> = {};
  function matches(pattern: Expression, node: Expression | undefined): boolean {
    if (node === undefined || node.kind === 'spread' || node.kind === 'lambda') return false;
    if (pattern.kind === 'column' && HOLE.test(pattern.name.text)) {
      const earlier = (holes[pattern.name.text] ??= node);
      return earlier === node || shapeOf(earlier) === shapeOf(node);
    }
    const [[wanted, patterns], [found, nodes]] = [partsOf(pattern), partsOf(node)];
    return wanted === found && patterns.length === nodes.length && patterns.every((one, at) => matches(one, nodes[at]));
  }
  return matches(parseTerm(template), expression) ? holes : null;
}

export function hasHole(template: string, hole: string): boolean {
  return tokenize(template).some(({ text }) => text === hole);
}

/** Terms get brackets only where the result would mean something else without. */
export function fillTemplate(template: string, terms: Holes<string>): string {
  const fill = (wrap: (term: string) => string): string =>
    tokenize(template).reduceRight((text, { text: hole, from, to }) => {
      const term = HOLE.test(hole) ? terms[hole] : undefined;
      return term === undefined ? text : text.slice(0, from) + wrap(term) + text.slice(to);
    }, template);
  const plain = fill((term) => term);
  const bracketed = fill((term) => (['binary', 'unary', 'in'].includes(parseTerm(term).kind) ? `(${term})` : term));
  return plain === bracketed || isSame(plain, bracketed) ? plain : bracketed;
}

function isSame(a: string, b: string): boolean {
  const [first, second] = [a, b].map((term) => ifComplete(() => shapeOf(parseTerm(term))));
  return first === second;
}
