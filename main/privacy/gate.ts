import { UserError, type Problem } from '#shared/errors.ts';
import type { CheckedScript } from '#shared/language/check/check-script.ts';
import type { Context, Watch } from '#shared/language/check/context.ts';
import { locate } from '#shared/language/check/frame.ts';
import type { Columns, Table } from '#shared/language/check/table.ts';
import { mergeSources, sourcesOf, type Column, type Sources } from '#shared/language/plan.ts';
import { withheldError } from '#shared/language/withheld.ts';
import {
  describeSource,
  isCleared,
  isStricter,
  strictest,
  type Clearance,
  type Level,
  type ViewPrivacy,
} from '#shared/features/privacy.ts';
import { findFunction } from '#shared/language/functions/index.ts';
import { tokenize, unquote } from '#shared/language/tokens.ts';
import type { View } from '#shared/view.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { aboveClearance, type Actor } from './actor.ts';
import { sourceName } from './explain.ts';
import { levelsOf, strictestOf, taggedLevelsOf, type Levels, type ExplainedLevel } from './levels.ts';
import { loweringsBehind, type LoweredAttribute } from './lowerings-behind.ts';

/** The levels of one checked script's columns, and what a reader may see of them. */
export class Gate {
  readonly #catalog: Catalog;
  readonly #levels: Levels;
  readonly #script: CheckedScript;
  readonly #actor: Actor;
  readonly #asOf: number;
  readonly #known = new Map<Sources, ExplainedLevel>();
  /** Stands in for the stored levels of a dataset's attributes, when only some of its rows are read. */
  #narrowed: ReadonlyMap<number, ExplainedLevel> | undefined;

  constructor(catalog: Catalog, script: CheckedScript, actor: Actor, asOf: number) {
    this.#catalog = catalog;
    this.#levels = levelsOf(catalog);
    this.#script = script;
    this.#actor = actor;
    this.#asOf = asOf;
  }

  narrow(explainedLevels: ReadonlyMap<number, ExplainedLevel>): void {
    this.#narrowed = explainedLevels;
    this.#known.clear();
  }

  /** What decided the table's rows and their order. */
  floorOf({ rowSources, orderSources }: Table, levels: Levels = this.#levels): ExplainedLevel {
    const lineage = {
      rows: [...rowSources],
      order: [...orderSources],
      datasets: [...this.#script.context.datasets.keys()],
    };
    return levels.floorOfLineage(lineage, this.#asOf);
  }

  levelOf({ sources }: Pick<Column, 'sources'>, floor?: ExplainedLevel): ExplainedLevel {
    let own = this.#known.get(sources);
    if (own === undefined) {
      own = strictestOf(
        Array.from(sources, (source) => this.#narrowed?.get(source) ?? this.#levels.of(source, this.#asOf)),
      );
      this.#known.set(sources, own);
    }
    return floor ? strictestOf([own, floor]) : own;
  }

  /** Naming a column above one's clearance is an error, wherever its values would have gone. */
  problems(): Problem[] {
    const skipped = this.#script.context.skipped.find(({ columns }) => columns.some((one) => this.isVisible(one)));
    if (skipped) return [locate(skipped.frame, withheldError(skipped.span).problem)];
    if (this.#actor.clearance === 'P4') return [];
    const guesses = keyProblems(this.#script.context, this.#actor);
    if (guesses.length > 0) return guesses;
    const reference = this.#script.context.references.find(({ column }) => !this.isVisible(column));
    if (reference === undefined) return this.#pivotProblems();
    const { name, span, frame, column } = reference;
    return [
      locate(frame, {
        severity: 'error',
        isForbidden: true,
        span,
        message: aboveClearance(`"${name}"`, this.levelOf(column).level, this.#actor),
      }),
    ];
  }

  /** A PIVOT's column names are values, so it may not look for those that cannot be seen. */
  #pivotProblems(): Problem[] {
    const pivot = this.#script.context.pivots.find((one) => !this.isVisible(one));
    if (pivot === undefined) return [];
    const message = aboveClearance('What names the columns of this PIVOT', this.levelOf(pivot).level, this.#actor);
    return [locate(pivot.frame, { severity: 'error', isForbidden: true, span: pivot.span, message })];
  }

  isVisible(column: Pick<Column, 'sources'>): boolean {
    return isCleared(this.#actor.clearance, this.levelOf(column).level);
  }

  /** Findings quote values, so columns above the reader's clearance are not watched. */
  visibleWatches<Kind extends Watch>(watches: readonly Kind[]): Kind[] {
    return watches.flatMap((watch) => {
      if (watch.kind !== 'conversions') return [watch];
      const conversions = watch.conversions.filter(({ result, reached }) =>
        this.isVisible({ sources: sourcesOf(result, ...reached) }),
      );
      return conversions.length === 0 ? [] : [{ ...watch, conversions }];
    });
  }

  /** The table without the columns above the reader's clearance, before a view can filter, search or sort by them. */
  admit(table: Table, view: Omit<View, 'source'>): Readonly<{ table: Table; withheld: ViewPrivacy['withheld'] }> {
    const actor = this.#actor;
    if (actor.clearance === 'P4') return { table, withheld: [] };
    const floor = this.floorOf(table);
    if (!isCleared(actor.clearance, floor.level))
      throw new UserError('forbidden', aboveClearance(this.#decider(floor), floor.level, actor));
    const named = [
      ...(view.columns ?? []),
      ...[...(view.filters ?? []), ...(view.sort ?? [])].map(({ column }) => column),
    ];
    for (const name of named) {
      const column = table.columns.get(name) ?? table.hidden.get(name);
      if (column && !this.isVisible(column))
        throw new UserError('forbidden', aboveClearance(`"${name}"`, this.levelOf(column).level, actor));
    }
    const { columns, withheld } = this.#split(table.columns, actor.clearance);
    if (columns.size === 0 && view.columns === undefined) {
      const message = `Every column here is above the clearance of ${actor.name}, which is ${actor.clearance}.`;
      throw new UserError('forbidden', message, {
        hint: 'An attribute with no privacy level counts as P4 until a curator classifies it.',
      });
    }
    return {
      table: { ...table, columns, hidden: this.#split(table.hidden, actor.clearance).columns },
      withheld: view.columns ? [] : withheld.filter(({ name }) => !view.without?.includes(name)),
    };
  }

  /** For an export: the finished table without the columns that are stricter than a level. */
  limit(table: Table, level: Clearance): Readonly<{ table: Table; withheld: ViewPrivacy['withheld'] }> {
    const floor = this.floorOf(table);
    if (!isCleared(level, floor.level))
      throw new UserError(
        'refused',
        `${this.#decider(floor)} is ${floor.level}, so none of them can leave at ${level}.`,
      );
    const { columns, withheld } = this.#split(table.columns, level);
    if (columns.size === 0)
      throw new UserError('refused', `Every column is stricter than ${level}, so there is nothing to export.`);
    return { table: { ...table, columns }, withheld };
  }

  describe(table: Table, withheld: ViewPrivacy['withheld']): ViewPrivacy {
    const floor = this.floorOf(table);
    const level = strictest(Array.from(table.columns.values(), (column) => this.levelOf(column, floor).level));
    if (floor.level === 'P1' || floor.from === undefined) return { level, withheld, floor: null };
    const { dataset, attribute } = sourceName(this.#catalog, floor.from.source);
    const raises = [...table.columns.values()]
      .map((column) => this.levelOf(column))
      .some((own) => isStricter(floor.level, own.level) && (floor.level !== 'Unclassified' || !isConstant(own)));
    return {
      level,
      withheld,
      floor: { level: floor.level, dataset, attribute, role: floor.because === 'order' ? 'order' : 'rows', raises },
    };
  }

  /** The table's level if unclassified data were P1. `level` is its real level. */
  highestTagged(table: Table, level: Level): Level {
    if (level !== 'Unclassified') return level;
    const levels = taggedLevelsOf(this.#catalog);
    const sources = [...table.columns.values()].flatMap((column) => [...column.sources]);
    return strictestOf([this.floorOf(table, levels), ...sources.map((source) => levels.of(source, this.#asOf))]).level;
  }

  lowerings(columns: Iterable<Column>): LoweredAttribute[] {
    return loweringsBehind(this.#catalog, mergeSources(Array.from(columns, ({ sources }) => sources)), this.#asOf);
  }

  /** The start of a sentence about a floor. */
  #decider({ from, because }: ExplainedLevel): string {
    const source = describeSource(sourceName(this.#catalog, from?.source ?? 0));
    return `${because === 'order' ? 'The order of these rows' : 'Which rows are here'} depends on ${source}, which`;
  }

  #split(all: Columns, cleared: Clearance): Readonly<{ columns: Columns; withheld: ViewPrivacy['withheld'] }> {
    const levels = Array.from(all, ([name, column]) => ({ name, column, level: this.levelOf(column).level }));
    return {
      columns: new Map(
        levels.filter(({ level }) => isCleared(cleared, level)).map(({ name, column }) => [name, column]),
      ),
      withheld: levels.filter(({ level }) => !isCleared(cleared, level)).map(({ name, level }) => ({ name, level })),
    };
  }
}

/** Whoever can compute one pseudonym can test a guess at any other. */
export function keyProblems({ keyUses }: Context, actor: Actor): Problem[] {
  const [use] = actor.clearance === 'P4' ? [] : keyUses;
  if (use === undefined) return [];
  return [locate(use.frame, { severity: 'error', span: use.span, message: keyAboveClearance(actor) })];
}

/** For a script that is saved before all of it can be checked. The function's name in it may then be a call. */
export function refuseUncheckedKey(script: string, actor: Actor): void {
  const names = tokenize(script).map(({ kind, text }) => (kind === 'quoted-name' ? unquote(text) : text));
  if (actor.clearance !== 'P4' && names.some((name) => findFunction(name)?.implementation?.usesKey))
    throw new UserError('forbidden', keyAboveClearance(actor));
}

export function keyAboveClearance(actor: Actor): string {
  return aboveClearance('The key that pseudonyms are made with', 'P4', actor);
}

function isConstant({ because, from }: ExplainedLevel): boolean {
  return from ? isConstant(from) : because === 'constant';
}
