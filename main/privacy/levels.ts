import {
  isStricter,
  PRIVACY_KEY,
  strictest,
  type Clearance,
  type Level,
  type LevelStep,
} from '#shared/features/privacy.ts';
import type { Intake, Lineage } from '#main/store/tables/writes.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { makingOf, NOW, type Making } from './making.ts';

/** A level, with the chain of reasons for it. A source is an attribute's ID, or a dataset's ID negated for its raw records. */
export type ExplainedLevel = Readonly<{
  level: Level;
  source: number;
  because: LevelStep['because'];
  from?: ExplainedLevel;
}>;

/** One dataset's tags, by an attribute's ID, or by the dataset's ID negated for its default. */
export type Tags = ReadonlyMap<number, Clearance>;

export type Lowering = Readonly<{ fromLevel: Level; basis: string; reason: string; user: string; at: string }>;

const PUBLIC: ExplainedLevel = { level: 'P1', source: 0, because: 'constant' };

export function strictestOf(explainedLevels: Iterable<ExplainedLevel>): ExplainedLevel {
  let found = PUBLIC;
  for (const explained of explainedLevels)
    if (found === PUBLIC || isStricter(explained.level, found.level)) found = explained;
  return found;
}

export function readTags(catalog: Catalog, dataset: number): Map<number, Clearance> {
  const query =
    'SELECT ifnull(attribute_id, -dataset_id) AS id, value FROM properties WHERE dataset_id = ? AND key = ?';
  return new Map(
    catalog.all<{ id: number; value: Clearance }>(query, dataset, PRIVACY_KEY).map(({ id, value }) => [id, value]),
  );
}

/** Levels are never stored. They are worked out from tags and lineage, so raising one takes effect everywhere at once. */
export function levelsOf(catalog: Catalog): Levels {
  return catalog.memo('levels', () => new Levels(catalog, (dataset) => readTags(catalog, dataset)));
}

/** The levels that tags alone give: as if all that is unclassified were P1. */
export function taggedLevelsOf(catalog: Catalog): Levels {
  const tagsOf = (dataset: number): Tags => new Map([[-dataset, 'P1'], ...readTags(catalog, dataset)]);
  return catalog.memo('tagged levels', () => new Levels(catalog, tagsOf));
}

export class Levels {
  readonly #catalog: Catalog;
  readonly #tagsOf: (dataset: number) => Tags;
  readonly #tags = new Map<number, Tags>();
  readonly #explainedLevels = new Map<string, ExplainedLevel>();
  readonly #makings = new Map<string, Making>();
  readonly #datasetOf = new Map<number, number>();
  readonly #attributesOf = new Map<number, number[]>();

  constructor(catalog: Catalog, tagsOf: (dataset: number) => Tags) {
    this.#catalog = catalog;
    this.#tagsOf = tagsOf;
  }

  tagOf(source: number, dataset: number = this.datasetOf(source)): Clearance | null {
    let tags = this.#tags.get(dataset);
    if (tags === undefined) this.#tags.set(dataset, (tags = this.#tagsOf(dataset)));
    return tags.get(source) ?? null;
  }

  /** Of a source, in its dataset as of a write. */
  of(source: number, asOf: number = NOW): ExplainedLevel {
    return this.#remember(`${source} ${asOf}`, () =>
      source < 0 ? this.#ofRawRecords(-source, asOf) : this.#ofAttribute(source, asOf),
    );
  }

  /** The level of each attribute, with a fast path for datasets that have no computed columns. */
  ofEach(dataset: number, attributes: readonly Readonly<{ id: number }>[], asOf: number): Level[] {
    const { intakes, derivations } = this.#making(dataset, asOf);
    const isComputed = derivations.length > 0 || intakes.some(({ formulas }) => Object.keys(formulas).length > 0);
    return attributes.map(({ id }) => (isComputed ? this.of(id, asOf) : this.#ownLevel(id, dataset)).level);
  }

  /**
   * The floor: the strictest level among the attributes that decided which rows the dataset has, or their order. In an
   * aggregated dataset, lowering a column also lowers the floor to that level.
   */
  floorOf(dataset: number, asOf: number = NOW): ExplainedLevel {
    return this.#remember(`released ${dataset} ${asOf}`, () => {
      let floor = this.#decidedBy(dataset, asOf);
      if (floor.level === 'P1' || !this.isSummary(dataset, asOf)) return floor;
      for (const from of this.attributesOf(dataset).map((attribute) => this.of(attribute, asOf))) {
        if (from.because === 'lowered' && isStricter(floor.level, from.level))
          floor = { ...floor, level: from.level, from };
      }
      return floor;
    });
  }

  /**
   * Whether the rows are aggregates. If not, each row identifies a source row, and so reveals what it was filtered on.
   */
  isSummary(dataset: number, asOf: number = NOW): boolean {
    return this.#making(dataset, asOf).derivations.every(({ lineage }) => lineage.isSummary);
  }

  #decidedBy(dataset: number, asOf: number): ExplainedLevel {
    return this.#remember(`floor ${dataset} ${asOf}`, () =>
      strictestOf(
        this.#making(dataset, asOf).derivations.map(({ lineage, readAt }) => this.floorOfLineage(lineage, readAt)),
      ),
    );
  }

  floorOfLineage(
    { rows, order, datasets }: Pick<Lineage, 'rows' | 'order' | 'datasets'>,
    readAt: number,
  ): ExplainedLevel {
    const deciding = (because: 'rows' | 'order', sources: readonly number[]): ExplainedLevel[] =>
      sources.map((source) => this.of(source, readAt)).map((from) => ({ level: from.level, source: 0, because, from }));
    return strictestOf([
      ...deciding('rows', rows),
      ...deciding('order', order),
      ...datasets.map((dataset) => this.floorOf(dataset, readAt)),
    ]);
  }

  /** The level that an attribute takes from what it was computed from, whatever its own tag says. Null if it was not computed. */
  inherited(attribute: number, asOf: number = NOW): ExplainedLevel | null {
    const dataset = this.datasetOf(attribute);
    const { derivations, intakes } = this.#making(dataset, asOf);
    const values = [
      ...derivations.flatMap(({ lineage, readAt }) =>
        (lineage.columns[attribute] ?? []).map((source) => this.of(source, readAt)),
      ),
      ...this.#readByFormulas(attribute, intakes, asOf),
    ];
    if (values.length === 0 && derivations.length === 0) return null;
    const found = strictestOf([
      ...values.map((from): ExplainedLevel => ({ level: from.level, source: 0, because: 'values', from })),
      this.#decidedBy(dataset, asOf),
    ]);
    return { ...found, source: attribute };
  }

  /** A fingerprint of how the attribute is computed. A lowering lapses when this changes. */
  basisOf(attribute: number, asOf: number = NOW): string {
    const { derivations, intakes } = this.#making(this.datasetOf(attribute), asOf);
    const ways = [
      ...derivations.map(({ lineage }) => [lineage.definition, lineage.columns[attribute]]),
      ...intakes
        .filter(({ formulas }) => attribute in formulas)
        .map(({ definition, formulas }) => [definition, formulas[attribute]]),
    ];
    return [...new Set(ways.map((way) => JSON.stringify(way)))].sort().join();
  }

  /** The lowering that holds for the attribute, if any. Raising a source above what was reviewed ends it. */
  loweringOf(attribute: number, asOf: number = NOW): Lowering | undefined {
    if (!this.#catalog.memo('any lowering', () => this.#catalog.first('SELECT 1 FROM lowerings LIMIT 1')))
      return undefined;
    const lowering = this.#catalog.first<Lowering & { level: Clearance }>(
      `SELECT level, from_level AS fromLevel, basis, reason, name AS user, lowered_at AS at
       FROM lowerings JOIN users ON users.id = user_id WHERE attribute_id = ?`,
      attribute,
    );
    if (lowering === undefined || lowering.basis !== this.basisOf(attribute, asOf)) return undefined;
    const tag = this.tagOf(attribute);
    const holds =
      tag !== null &&
      !isStricter(lowering.level, tag) &&
      !isStricter(this.inherited(attribute, asOf)?.level ?? 'P1', lowering.fromLevel);
    return holds ? lowering : undefined;
  }

  datasetOf(source: number): number {
    if (source < 0) return -source;
    if (!this.#datasetOf.has(source)) {
      const row = this.#catalog.first<{ id: number }>('SELECT dataset_id AS id FROM attributes WHERE id = ?', source);
      this.attributesOf(row?.id ?? 0);
    }
    return this.#datasetOf.get(source) ?? 0;
  }

  /**
   * The levels of what an attribute's formulas read. Formulas can form a cycle, whose members then share their levels.
   */
  #readByFormulas(attribute: number, intakes: readonly Intake[], asOf: number): ExplainedLevel[] {
    const readBy = (id: number): number[] => intakes.flatMap(({ formulas }) => formulas[id] ?? []);
    const reachedFrom = (start: number): Set<number> => {
      const reached = new Set([start]);
      for (const id of reached) for (const other of readBy(id)) reached.add(other);
      return reached;
    };
    const circle = [...reachedFrom(attribute)].filter((id) => reachedFrom(id).has(attribute));
    return [...new Set(circle.flatMap(readBy))]
      .filter((id) => id !== attribute)
      .map((id) => (circle.includes(id) ? this.#ownLevel(id, this.datasetOf(id)) : this.of(id, asOf)));
  }

  #ofAttribute(attribute: number, asOf: number): ExplainedLevel {
    const dataset = this.datasetOf(attribute);
    const { hasUploads, intakes, derivations } = this.#making(dataset, asOf);
    const inherited = this.inherited(attribute, asOf);
    const own = this.#ownLevel(attribute, dataset);
    if (inherited === null) return own;
    if (own.because === 'tag' && this.loweringOf(attribute, asOf)) {
      const floor = this.isSummary(dataset, asOf) ? PUBLIC : this.#decidedBy(dataset, asOf);
      return strictestOf([
        { ...own, because: 'lowered', from: inherited },
        { ...floor, source: attribute },
      ]);
    }
    // An attribute that only scripts or formulas have filled needs no tag of its own.
    const isComputed = hasUploads
      ? intakes.some(({ formulas }) => attribute in formulas) &&
        !intakes.some(({ filled }) => filled.includes(attribute))
      : derivations.some(({ lineage }) => attribute in lineage.columns);
    return own.because === 'untagged' && isComputed ? inherited : strictestOf([own, inherited]);
  }

  #ownLevel(source: number, dataset: number): ExplainedLevel {
    const [tag, fallback] = [source > 0 ? this.tagOf(source, dataset) : null, this.tagOf(-dataset)];
    return {
      source,
      level: tag ?? fallback ?? 'Unclassified',
      because: tag ? 'tag' : fallback ? 'dataset-default' : 'untagged',
    };
  }

  /** A raw record holds every column of the source, including those that no attribute took. */
  #ofRawRecords(dataset: number, asOf: number): ExplainedLevel {
    const { hasUploads, intakes, derivations } = this.#making(dataset, asOf);
    const held = [
      ...(hasUploads ? this.attributesOf(dataset).map((attribute) => this.of(attribute, asOf)) : []),
      ...derivations.flatMap(({ lineage, readAt }) => (lineage.record ?? []).map((source) => this.of(source, readAt))),
    ].map((from): ExplainedLevel => ({ level: from.level, source: -dataset, because: 'values', from }));
    const stated = intakes.flatMap(({ unmapped }) => unmapped ?? []);
    const unmapped: ExplainedLevel[] =
      stated.length === 0
        ? []
        : [this.#ownLevel(-dataset, dataset), { level: strictest(stated), source: -dataset, because: 'tag' }];
    return strictestOf([...held, ...unmapped, { ...this.#decidedBy(dataset, asOf), source: -dataset }]);
  }

  #remember(key: string, work: () => ExplainedLevel): ExplainedLevel {
    const known = this.#explainedLevels.get(key);
    if (known !== undefined) return known;
    const explained = work();
    this.#explainedLevels.set(key, explained);
    return explained;
  }

  /** Includes attributes that have been removed. */
  attributesOf(dataset: number): number[] {
    let ids = this.#attributesOf.get(dataset);
    if (ids === undefined) {
      ids = this.#catalog
        .all<{ id: number }>('SELECT id FROM attributes WHERE dataset_id = ? ORDER BY id', dataset)
        .map(({ id }) => id);
      this.#attributesOf.set(dataset, ids);
      for (const id of ids) this.#datasetOf.set(id, dataset);
    }
    return ids;
  }

  #making(dataset: number, asOf: number): Making {
    const key = `${dataset} ${asOf}`;
    let making = this.#makings.get(key);
    if (making === undefined) this.#makings.set(key, (making = makingOf(this.#catalog, dataset, asOf)));
    return making;
  }
}
