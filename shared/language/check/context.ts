import { types, type DataType } from '../../data-type.ts';
import type { Span } from '../../errors.ts';
import type { Property } from '../../model.ts';
import type { Finding } from '../../view.ts';
import {
  literal,
  noSources,
  sourcesOf,
  type Column,
  type Definition,
  type PropertyRead,
  type Relation,
  type Sources,
  type Value,
} from '../plan.ts';
import { overColumns } from './fractions.ts';
import type { DatasetSchema, PivotValues, ProjectSchema, Schemas } from '../schema.ts';
import type { SystemAttribute } from '../hidden-columns.ts';
import { MAX_CHECKED_NODES } from '../limits.ts';
import { ScriptError } from '../script-error.ts';
import { locate, newFrame, NOWHERE, type Frame } from './frame.ts';
import type { RevisedRule } from './revised-rules.ts';
import type { Statement } from '../syntax.ts';
import type { Table } from './table.ts';

/** A conversion that may turn values into null, in the rows where all of `reached` hold. */
export type Conversion = Readonly<{ name: string; span: Span; input: Value; result: Value; reached: readonly Value[] }>;

/** What the engine should look into once the script is checked, to find nulls and losses that nothing else reports. */
export type Watch = Readonly<
  | { kind: 'conversions'; relation: Relation; conversions: readonly Conversion[] }
  /** The relation has a row for each value that comes `count` times in a group, in the column at `place`. */
  | {
      kind: 'merged-values';
      relation: Relation;
      span: Span;
      place: Column;
      count: Column;
      columns: readonly Readonly<{ name: string; sources: Sources }>[];
    }
  | { kind: 'filter'; relation: Relation; span: Span }
  | { kind: 'property-join'; relation: Relation; span: Span; matched: Column; key: string | null }
>;

/** A PIVOT whose columns come from the data. `column` gives its values as text, and `sources` is what they reveal. */
type FoundPivot = Readonly<{
  site: string;
  span: Span;
  frame: Frame;
  relation: Relation;
  column: Column;
  sources: Sources;
}>;

/** What the checker gathers on its way through one script. */
export class Context {
  readonly schemas: Schemas;
  readonly project: ProjectSchema | null;
  readonly source: string;
  /** What `today` and `now` give throughout the script. */
  readonly now: Date;

  /** Every dataset that the script reads rows from. */
  readonly datasets = new Map<number, DatasetSchema>();
  /** The regular expressions, which DuckDB compiles afterwards to find the invalid ones. */
  readonly patterns: Readonly<{ text: string; span: Span; frame: Frame }>[] = [];
  /** The calls of `pseudonym`. */
  readonly keyUses: Readonly<{ span: Span; frame: Frame }>[] = [];
  readonly watches: (Watch & Readonly<{ frame: Frame }>)[] = [];
  readonly findings: Finding[] = [];
  readonly pivots: FoundPivot[] = [];
  readonly pivotValues: PivotValues;
  /** The names that hold values: those that pivots have made, and those of expressions with constants. */
  readonly foundNames = new Set<string>();
  /** Every column that the script names in an expression. */
  readonly references: Readonly<{ name: string; span: Span; frame: Frame; column: Column }>[] = [];
  /** Every statement in its order, those of blocks and input scripts too, with the table before and after it. */
  readonly steps: Readonly<{ statement: Statement; frame: Frame; before: Table | null; after: Table }>[] = [];
  /** The statements that were passed over because their constants are withheld, with the columns that they change. */
  readonly skipped: Readonly<{ span: Span; frame: Frame; columns: readonly Column[] }>[] = [];
  readonly propertyReads: PropertyRead[] = [];
  /** By column ID: the inputs that map nothing to it. */
  readonly unmapped = new Map<number, readonly string[]>();
  /** By column ID: the same values as their file spells them. */
  readonly spellings = new Map<number, Column>();
  /** Columns that have never held a value, and so take any type at a union. */
  readonly untyped = new Set<number>();
  /** By column ID: system attributes that can still be worked out from the row's place in its dataset. */
  readonly asRead = new Map<number, SystemAttribute>();
  frame: Frame;
  /** Where the script last gave `tamr_id` values of its own, which may clash. */
  assignedId: Span | null = null;
  /** The span of the hint, if any, that stops the current statement from deriving new `tamr_id`s. */
  manualIds: Span | null = null;
  repeatedSteps = 0;
  /** Whether the script calls `today` or `now`. */
  readsClock = false;
  /** Whether the script has an UNLINK. */
  unlinks = false;
  /** Null stands for an expression or statement that no revised rule affects. */
  readonly revisedRules = new Set<RevisedRule | null>();
  #checkedNodes = 0;
  #properties: Map<string, Property> | undefined;
  readonly #tags = new Map<string, number>();
  #nextColumnId = 0;
  readonly #noted = new Set<string>();

  constructor(schemas: Schemas, project: ProjectSchema | null, source: string) {
    this.pivotValues = schemas.pivotValues ?? new Map();
    this.now = schemas.now ?? new Date();
    this.schemas = schemas;
    this.project = project;
    this.source = source;
    this.frame = newFrame(source);
  }

  /** False while a PIVOT waits for its values, and the statements after it are unchecked. */
  get isComplete(): boolean {
    return this.pivots.every(({ site }) => this.pivotValues.has(site));
  }

  /** Checks an input script. */
  within<Result>(frame: Frame, check: () => Result): Result {
    const [outer, assignedBefore] = [this.frame, this.assignedId];
    [this.frame, this.assignedId] = [frame, null];
    const result = check();
    this.assignedId = (this.assignedId && frame.isSaved ? NOWHERE : this.assignedId) ?? assignedBefore;
    this.frame = outer;
    return result;
  }

  /** Counts the checker's work, and ends a script that asks for too much of it. */
  spend(span: Span, nodes: number): void {
    this.#checkedNodes += nodes;
    if (this.#checkedNodes > MAX_CHECKED_NODES) throw new ScriptError(span, 'This script is too complex to check.');
  }

  /** A salt for the row IDs that one step derives, different for each step and each input. */
  newTag(): Value {
    const { input, number } = this.frame;
    const scope = input === null ? 'unified' : `${input.id}.${number}`;
    const count = (this.#tags.get(scope) ?? 0) + 1;
    this.#tags.set(scope, count);
    return literal(`${scope}.${count}`, types.string);
  }

  get properties(): Property[] {
    return [...this.#propertyIndex().values()];
  }

  property(dataset: string, attribute: string | null, key: string): string | null {
    this.propertyReads.push({ datasets: [dataset], attribute, key });
    return this.#propertyIndex().get(JSON.stringify([dataset, attribute, key]))?.value ?? null;
  }

  #propertyIndex(): Map<string, Property> {
    this.#properties ??= new Map(
      this.schemas.properties().map((one) => [JSON.stringify([one.dataset, one.attribute, one.key]), one]),
    );
    return this.#properties;
  }

  watch(watch: Watch): void {
    this.watches.push({ ...watch, frame: this.frame });
  }

  /** Adds a finding, unless it has been made already. */
  note(span: Span, message: string): void {
    if (!this.#noted.has(message)) this.findings.push(locate({ ...this.frame, namesInput: false }, { span, message }));
    this.#noted.add(message);
  }

  newColumn(type: DataType, sources: Sources = noSources): Column {
    return { id: this.#nextColumnId++, type, sources };
  }

  define(value: Value): Definition {
    return { column: this.newColumn(value.type, sourcesOf(value)), value };
  }

  /** The value as a column. Unless it is one already, its definition is added to `definitions`. */
  columnOf(value: Value, definitions: Definition[]): Column {
    if (value.kind === 'column') return value.column;
    const definition = this.define(value);
    definitions.push(definition);
    if (value.fraction === undefined) return definition.column;
    const fraction = overColumns(value.fraction, (operand) => this.columnOf(operand, definitions));
    return { ...definition.column, fraction };
  }

  watchConversions(relation: Relation, conversions: readonly Conversion[]): void {
    if (conversions.length > 0) this.watch({ kind: 'conversions', relation, conversions });
  }

  textAt(span: Span): string {
    return this.frame.source.slice(span.from, span.to);
  }
}
