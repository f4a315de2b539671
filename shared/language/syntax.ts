import type { Span } from '../errors.ts';

export type Name = Readonly<{ text: string; span: Span }>;

export type BinaryOperator =
  'OR' | 'AND' | '==' | '!=' | '<' | '<=' | '>' | '>=' | 'LIKE' | '||' | '+' | '-' | '*' | '/' | '%';
export type UnaryOperator = 'NOT' | '-' | 'IS NULL' | 'IS EMPTY';

export type Expression = Readonly<{ span: Span }> &
  Readonly<
    | { kind: 'string'; value: string }
    | { kind: 'number'; text: string }
    | { kind: 'boolean'; value: boolean }
    | { kind: 'null' }
    | { kind: 'column'; qualifier: Name | null; name: Name }
    | { kind: 'call'; name: Name; args: readonly Expression[] }
    | { kind: 'unary'; operator: UnaryOperator; operand: Expression }
    | { kind: 'binary'; operator: BinaryOperator; left: Expression; right: Expression }
    | { kind: 'in'; value: Expression; options: readonly Expression[] }
    | { kind: 'case'; branches: readonly CaseBranch[]; otherwise: Expression | null }
  >;

export type CaseBranch = Readonly<{ when: Expression; result: Expression }>;

export type NamedExpression = Readonly<{ kind: 'expression'; expression: Expression; alias: Name | null }>;
export type SelectItem = NamedExpression | Readonly<{ kind: 'star'; qualifier: Name | null; span: Span }>;

export type TableSource = Readonly<{ span: Span }> &
  Readonly<{ kind: 'dataset'; name: Name } | { kind: 'metadata'; datasets: readonly Name[] }>;

export type SortItem = Readonly<{ expression: Expression; descending: boolean; nullsFirst: boolean }>;

export type JoinKind = 'inner' | 'left';

export type StatementBody = Readonly<
  | { kind: 'select'; items: readonly SelectItem[] }
  | { kind: 'filter'; condition: Expression }
  | { kind: 'use'; source: TableSource }
  | { kind: 'join'; join: JoinKind; source: TableSource; alias: Name | null; condition: Expression }
  | { kind: 'group'; aggregates: readonly NamedExpression[]; keys: readonly NamedExpression[] }
  | { kind: 'order'; keys: readonly SortItem[] }
  | { kind: 'limit'; count: number }
>;

export type Statement = StatementBody & Readonly<{ span: Span }>;
export type StatementOf<Kind extends Statement['kind']> = Extract<Statement, { kind: Kind }>;
export type ExpressionOf<Kind extends Expression['kind']> = Extract<Expression, { kind: Kind }>;

export function spanning(first: Span, last: Span): Span {
  return { from: first.from, to: last.to };
}
