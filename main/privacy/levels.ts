import {
  isStricter,
  PRIVACY_KEY,
  strictest,
  type Clearance,
  type Level,
  type LevelStep,
} from '#shared/features/privacy.ts';
import { PSEUDONYM_KEY } from '#shared/language/plan.ts';
import { digestOf } from '#main/system/digest.ts';
import type { Lineage } from '#main/store/tables/lineage.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { provenanceOf, NOW, type Provenance } from './provenance.ts';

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

/** All that an attribute was made by, back to the files. */
type Ancestry = Readonly<{
  /** A digest of the scripts and formulas on the way. */
  steps: string;
  usesKey: boolean;
  /** The latest write to its sources by someone who may not use the pseudonym key, or 0. */
  unclearedWrite: number;
}>;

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

const ATTRIBUTES = ['attributes'];

function undecidedAttributes(catalog: Catalog): ReadonlySet<number> {
  const read = (): number[] =>
    catalog.all<{ id: number }>('SELECT id FROM attributes WHERE undecided').map(({ id }) => id);
  return catalog.memo('undecided', () => new Set(read()), ATTRIBUTES);
}

/** Levels are never stored. They are worked out from tags and lineage, so raising one takes effect everywhere at once. */
export function levelsOf(catalog: Catalog): Levels {
  return catalog.memo('levels', () => new Levels(catalog, (dataset) => readTags(catalog, dataset)));
}

/** The levels that tags alone give: as if all that is unclassified were P1. */
export function taggedLevelsOf(catalog: Catalog): Levels {
  const tagsOf = (dataset: number): Tags => new Map([[-dataset, 'P1'], ...readTags(catalog, dataset)]);
  return catalog.memo('tagged levels', () => new Levels(catalog, tagsOf, 'P1'));
}

export class Levels {
  readonly #catalog: Catalog;
  readonly #tagsOf: (dataset: number) => Tags;
  /** The level of a column that nobody has decided on. */
  readonly #undecided: Level;
  readonly #tags = new Map<number, Tags>();
  readonly #explainedLevels = new Map<string, ExplainedLevel>();
  readonly #provenances = new Map<string, Provenance>();
  readonly #ancestries = new Map<string, Ancestry>();
  readonly #datasetOf = new Map<number, number>();
  readonly #attributesOf = new Map<number, number[]>();

  constructor(catalog: Catalog, tagsOf: (dataset: number) => Tags, undecided: Level = 'Unclassified') {
    this.#undecided = undecided;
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
    if (source === PSEUDONYM_KEY) return { level: 'P4', source, because: 'key' };
    return this.#remember(`${source} ${asOf}`, () =>
      source < 0 ? this.#ofRawRecords(-source, asOf) : this.#ofAttribute(source, asOf),
    );
  }

  /** The level of each attribute, with a fast path for datasets that have no computed columns. */
  ofEach(dataset: number, attributes: readonly Readonly<{ id: number }>[], asOf: number): Level[] {
    const { uploads, scripts } = this.#provenance(dataset, asOf);
    const isComputed = scripts.length > 0 || uploads.some(({ columns }) => Object.keys(columns).length > 0);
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
   * Whether the rows are aggregates, or unlinked. If not, each row identifies a source row, and so reveals what it was filtered on.
   */
  isSummary(dataset: number, asOf: number = NOW): boolean {
    return this.#provenance(dataset, asOf).scripts.every(({ lineage }) => lineage.isSummary);
  }

  #decidedBy(dataset: number, asOf: number): ExplainedLevel {
    return this.#remember(`floor ${dataset} ${asOf}`, () =>
      strictestOf(
        this.#provenance(dataset, asOf).scripts.map(({ lineage, readAt }) => this.floorOfLineage(lineage, readAt)),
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
    const { scripts, uploads } = this.#provenance(dataset, asOf);
    const values = [
      ...scripts.flatMap(({ lineage, readAt }) =>
        (lineage.columns[attribute] ?? []).map((source) => this.of(source, readAt)),
      ),
      ...this.#readByFormulas(attribute, uploads, asOf),
    ];
    if (values.length === 0 && scripts.length === 0) return null;
    const found = strictestOf([
      ...values.map((from): ExplainedLevel => ({ level: from.level, source: 0, because: 'values', from })),
      this.#decidedBy(dataset, asOf),
    ]);
    return { ...found, source: attribute };
  }

  /** A fingerprint of how the attribute is computed. A lowering lapses when this changes. */
  basisOf(attribute: number, asOf: number = NOW): string {
    if (!this.#isDeidentified(attribute, asOf)) return this.#ownBasis(attribute, asOf);
    // Whoever puts a guess among the values, by a row or by an earlier script, would be shown its pseudonym.
    const { steps, usesKey, unclearedWrite } = this.#ancestry(attribute, asOf);
    return usesKey ? `${steps} ${unclearedWrite}` : steps;
  }

  /**
   * The key, or the order that UNLINK gives, makes an attribute so strict that it hides a rise in a source. So the
   * lowering of such an attribute goes by the level of each source. A dataset's ID, negated, stands here for its floor.
   */
  sourceLevelsOf(attribute: number, asOf: number = NOW): Record<number, Level> {
    const found: Record<number, Level> = {};
    if (!this.#isDeidentified(attribute, asOf)) return found;
    const note = (id: number, { level }: ExplainedLevel): void =>
      void (found[id] = strictest([found[id] ?? 'P1', level]));
    for (const { lineage, readAt } of this.#provenance(this.datasetOf(attribute), asOf).scripts) {
      const sources = [
        ...(lineage.columns[attribute] ?? []),
        ...lineage.rows,
        ...(lineage.unlinks ? [] : lineage.order),
      ];
      for (const source of sources) note(source, this.of(source, readAt));
      for (const dataset of lineage.datasets) note(-dataset, this.floorOf(dataset, readAt));
    }
    return found;
  }

  /** The latest write to the attribute, or to its sources, by someone who may not use the pseudonym key. 0 if none. */
  unclearedWriteOf(attribute: number, asOf: number = NOW): number {
    return Math.max(this.#ancestry(attribute, asOf).unclearedWrite, this.#unclearedWrite(attribute, asOf));
  }

  #isDeidentified(attribute: number, asOf: number): boolean {
    const { scripts } = this.#provenance(this.datasetOf(attribute), asOf);
    return scripts.some(({ lineage }) => lineage.unlinks) || this.#ancestry(attribute, asOf).usesKey;
  }

  #ancestry(source: number, asOf: number): Ancestry {
    if (source === PSEUDONYM_KEY) return { steps: '', usesKey: true, unclearedWrite: 0 };
    const known = this.#ancestries.get(`${source} ${asOf}`);
    if (known !== undefined) return known;
    const earlier = this.#provenance(this.datasetOf(source), asOf).scripts.flatMap(({ lineage, readAt }) =>
      // To choose which rows remain, as by a join with one's own list, is to choose the values.
      [...((source > 0 ? lineage.columns[source] : lineage.record) ?? []), ...lineage.rows].map((id) => ({
        ...this.#ancestry(id, readAt),
        unclearedWrite: this.unclearedWriteOf(id, readAt),
      })),
    );
    const ancestry = {
      steps: digestOf([this.#ownBasis(source, asOf), [...new Set(earlier.map(({ steps }) => steps))].sort()]),
      usesKey: earlier.some(({ usesKey }) => usesKey),
      unclearedWrite: earlier.reduce((last, { unclearedWrite }) => Math.max(last, unclearedWrite), 0),
    };
    this.#ancestries.set(`${source} ${asOf}`, ancestry);
    return ancestry;
  }

  /** A project's run adds no values of its user's own. */
  #unclearedWrite(source: number, asOf: number): number {
    const query = `SELECT ifnull(max(write_index), 0) AS last FROM writes JOIN users ON users.id = user_id
      WHERE dataset_id = ? AND write_index <= ? AND kind <> 'run' AND clearance <> 'P4'`;
    const dataset = this.datasetOf(source);
    const find = (): number => this.#catalog.first<{ last: number }>(query, dataset, asOf)?.last ?? 0;
    return this.#catalog.memo(`uncleared write ${dataset} ${asOf}`, find);
  }

  #ownBasis(attribute: number, asOf: number): string {
    const { scripts, uploads } = this.#provenance(this.datasetOf(attribute), asOf);
    const lineages = [
      ...scripts.map(({ lineage }) => lineage),
      ...uploads.filter(({ columns }) => attribute in columns),
    ];
    return [...new Set(lineages.map(({ definition, columns }) => JSON.stringify([definition, columns[attribute]])))]
      .sort()
      .join();
  }

  /** The lowering that holds for the attribute, if any. Raising a source above what was reviewed ends it. */
  loweringOf(attribute: number, asOf: number = NOW): Lowering | undefined {
    if (!this.#catalog.memo('any lowering', () => this.#catalog.first('SELECT 1 FROM lowerings LIMIT 1')))
      return undefined;
    const lowering = this.#catalog.first<Lowering & { level: Clearance; sourceLevels: string | null }>(
      `SELECT level, from_level AS fromLevel, basis, reason, name AS user, lowered_at AS at, source_levels AS sourceLevels
       FROM lowerings JOIN users ON users.id = user_id WHERE attribute_id = ?`,
      attribute,
    );
    if (lowering === undefined || lowering.basis !== this.basisOf(attribute, asOf)) return undefined;
    const tag = this.tagOf(attribute);
    const reviewed = JSON.parse(lowering.sourceLevels ?? '{}') as Record<string, Level>;
    const holds =
      tag !== null &&
      Object.entries(this.sourceLevelsOf(attribute, asOf)).every(
        ([id, level]) => !isStricter(level, reviewed[id] ?? 'P1'),
      ) &&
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
  #readByFormulas(attribute: number, uploads: readonly Lineage[], asOf: number): ExplainedLevel[] {
    const readBy = (id: number): number[] => uploads.flatMap(({ columns }) => columns[id] ?? []);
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
    const { uploads, scripts } = this.#provenance(dataset, asOf);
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
    const isComputed =
      uploads.length > 0
        ? uploads.some(({ columns }) => attribute in columns) &&
          !uploads.some(({ files }) => files?.filled.includes(attribute))
        : scripts.some(({ lineage }) => attribute in lineage.columns);
    return own.because === 'untagged' && isComputed ? inherited : strictestOf([own, inherited]);
  }

  #ownLevel(source: number, dataset: number): ExplainedLevel {
    const [tag, fallback] = [source > 0 ? this.tagOf(source, dataset) : null, this.tagOf(-dataset)];
    const own: ExplainedLevel = {
      source,
      level: tag ?? fallback ?? 'Unclassified',
      because: tag ? 'tag' : fallback ? 'dataset-default' : 'untagged',
    };
    const isUndecided = tag === null && undecidedAttributes(this.#catalog).has(source);
    return isUndecided ? strictestOf([own, { source, level: this.#undecided, because: 'undecided' }]) : own;
  }

  /** A raw record holds every column of the source, including those that no attribute took. */
  #ofRawRecords(dataset: number, asOf: number): ExplainedLevel {
    const { uploads, scripts } = this.#provenance(dataset, asOf);
    const held = [
      ...(uploads.length > 0 ? this.attributesOf(dataset).map((attribute) => this.of(attribute, asOf)) : []),
      ...scripts.flatMap(({ lineage, readAt }) => (lineage.record ?? []).map((source) => this.of(source, readAt))),
    ].map((from): ExplainedLevel => ({ level: from.level, source: -dataset, because: 'values', from }));
    const stated = uploads.flatMap(({ files }) => files?.unmapped ?? []);
    const unmapped = [...new Set(stated)].flatMap((level): ExplainedLevel[] => [
      this.#ownLevel(-dataset, dataset),
      level === 'Unclassified'
        ? { level: this.#undecided, source: -dataset, because: 'undecided' }
        : { level, source: -dataset, because: 'tag' },
    ]);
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

  #provenance(dataset: number, asOf: number): Provenance {
    const key = `${dataset} ${asOf}`;
    let provenance = this.#provenances.get(key);
    if (provenance === undefined) this.#provenances.set(key, (provenance = provenanceOf(this.#catalog, dataset, asOf)));
    return provenance;
  }
}
