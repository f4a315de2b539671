import { MIN_ANSWERS, type Accuracy, type MatchModel, type ScoredPair } from '#shared/features/matching.ts';
import { joinedIn, sql, type Sql } from '#shared/sql.ts';
import type { Engine, QueryOptions } from '#main/engine/engine.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { MISSING } from './compare/comparisons.ts';
import { learnAnswers } from './fit/learn-answers.ts';
import { bitsOf, probabilityOf } from './fit/regression.ts';
import type { Correction } from './fit/weights.ts';
import type { PairLabel } from './task.ts';

export type ScoredPairs = Readonly<{ model: MatchModel; pairsFile: string }>;
export type RowPair = Readonly<{ left: number; right: number }>;
/** `isLearnt` says that the run knew it. */
export type Answer = PairLabel & Readonly<{ isLearnt: boolean }>;

type StoredPair = RowPair & Readonly<{ probability: number; levels: number[]; weights: number[]; isTogether: boolean }>;
type StoredRow = [number, number, number, (number | null)[], number[], boolean];

/** So many of the most doubtful pairs are read, and for an estimate so many of the others. */
const READ = { doubtful: 2000, others: 2000 };
const UNCHANGED: Correction = { scale: 1, prior: 0, tables: [] };
const DRAWS = 60;
/** The share of draws that lie outside an estimate's range, on each side. */
const TAIL = 0.05;

/** The pairs of a run in the light of the answers so far, which takes no new run. */
export class Review {
  readonly #engine: Engine;
  readonly #scored: ScoredPairs;
  readonly #options: QueryOptions;
  #answered: (StoredPair & Answer)[] = [];
  #plausible!: (draw: number) => Correction;
  #best = UNCHANGED;

  private constructor(engine: Engine, scored: ScoredPairs, options: QueryOptions) {
    [this.#engine, this.#scored, this.#options] = [engine, scored, options];
  }

  static async open(
    engine: Engine,
    scored: ScoredPairs,
    answers: readonly Answer[],
    options: QueryOptions = {},
  ): Promise<Review> {
    const review = new Review(engine, scored, options);
    const byPair = new Map(answers.map((answer) => [keyOf(answer), answer]));
    const pairs = await review.#read(sql`WHERE ${isAmong(answers)}`);
    review.#answered = pairs.map((pair) => ({ ...byPair.get(keyOf(pair))!, ...pair }));
    const { best, plausible } = learnAnswers(
      scored.model.comparisons.map(({ levels }) => levels.map(({ closeness = 0.5 }) => closeness)),
      // An answer that the run has learnt makes the model surer, and does not move it a second time.
      review.#answered.map((pair) => ({ ...pair, target: pair.isLearnt ? pair.probability : Number(pair.match) })),
    );
    review.#plausible = plausible;
    if (review.#answered.some(({ isLearnt }) => !isLearnt)) review.#best = best;
    return review;
  }

  get priorWeight(): number {
    return this.#best.scale * this.#scored.model.priorWeight + this.#best.prior;
  }

  /** Unanswered pairs, nearest the threshold first. Patterns of agreement take turns, so that one kind of doubt does not fill the list. */
  async doubtful(): Promise<ScoredPair[]> {
    const pairs = await this.#read(
      sql`WHERE NOT ${isAmong(this.#answered)} ORDER BY ${this.#doubt()} LIMIT ${READ.doubtful}`,
    );
    const turns = new Map<string, number>();
    return pairs
      .map((pair) => ({ pair, distance: Math.abs(corrected(pair, this.#best) - this.#scored.model.threshold) }))
      .sort((a, b) => a.distance - b.distance)
      .map(({ pair, distance }) => {
        const turn = turns.get(pair.levels.join()) ?? 0;
        turns.set(pair.levels.join(), turn + 1);
        return { pair, rank: distance + 0.1 * turn };
      })
      .sort((a, b) => a.rank - b.rank)
      .map(({ pair }) => this.#explain(pair));
  }

  /** The scores of those of the pairs that were labelled, or were compared and had some chance of matching. */
  async explain(pairs: readonly RowPair[]): Promise<ScoredPair[]> {
    return (await this.#read(sql`WHERE ${isAmong(pairs)} ORDER BY left_row, right_row`)).map((pair) =>
      this.#explain(pair),
    );
  }

  /** How right the run's clusters probably are. `members` has each `row` with its `cluster`. */
  async accuracy(members: Sql): Promise<Accuracy> {
    const { model, pairsFile } = this.#scored;
    const count = await this.#engine.count(sql`SELECT count(*) FROM ${parquetScan(pairsFile)}`, this.#options);
    const step = Math.max(1, Math.ceil((count - READ.doubtful) / READ.others));
    const place = sql`row_number() OVER (ORDER BY ${this.#doubt()})`;
    const pairs = await this.#read(
      sql`JOIN (${members}) AS a ON a.row = left_row JOIN (${members}) AS b ON b.row = right_row
        QUALIFY ${place} <= ${READ.doubtful} OR ${place} % ${step} = 0 ORDER BY ${this.#doubt()}`,
      sql`a.cluster = b.cluster`,
    );
    const said = new Map(this.#answered.map((answer) => [keyOf(answer), Number(answer.match)]));
    const known = pairs.map((pair) => said.get(keyOf(pair)));
    const total = (of: (pair: StoredPair, at: number) => number): number =>
      pairs.reduce((sum, pair, at) => sum + (at < READ.doubtful ? 1 : step) * of(pair, at), 0);
    const found = total(({ isTogether }) => Number(isTogether));
    const draws = Array.from({ length: DRAWS }, (_, draw) => {
      const correction = this.#plausible(draw);
      const chances = pairs.map((pair, at) => known[at] ?? corrected(pair, correction));
      const right = total(({ isTogether }, at) => (isTogether ? chances[at]! : 0));
      return { precision: right / found, recall: right / total((_, at) => chances[at]!) };
    });
    const range = (measure: 'precision' | 'recall'): [number, number] => {
      const sorted = draws.map((draw) => draw[measure] || 0).sort((a, b) => a - b);
      return [sorted[TAIL * DRAWS]!, sorted.at(-1 - TAIL * DRAWS)!];
    };
    const isOver = (probability: number): boolean => probability >= model.threshold;
    const moving = (wanted: boolean): number =>
      total((pair, at) => {
        const now = known[at] ?? corrected(pair, this.#best);
        const hasMoved = known[at] !== undefined || isOver(now) !== isOver(pair.probability);
        return Number(hasMoved && isOver(now) === wanted && pair.isTogether !== wanted);
      });
    const isWaiting = this.#best !== UNCHANGED;
    return {
      answerCount: this.#answered.length,
      estimate:
        this.#answered.length < MIN_ANSWERS || found === 0
          ? null
          : { precision: range('precision'), recall: range('recall') },
      joining: isWaiting ? moving(true) : 0,
      parting: isWaiting ? moving(false) : 0,
    };
  }

  #doubt(): Sql {
    return sql`abs(probability - ${this.#scored.model.threshold}), left_row, right_row`;
  }

  async #read(clauses: Sql, isTogether = sql`false`): Promise<StoredPair[]> {
    const query = sql`SELECT left_row, right_row, probability, levels, weights, ${isTogether} FROM ${parquetScan(this.#scored.pairsFile)} ${clauses}`;
    const rows = (await this.#engine.rows(query, this.#options)) as StoredRow[];
    return rows.map(([left, right, probability, stored, weights, together]) => {
      const levels = stored.map((level) => level ?? MISSING);
      return { left, right, probability, levels, weights, isTogether: together };
    });
  }

  #explain(pair: StoredPair): ScoredPair {
    const best = this.#best;
    const evidence = this.#scored.model.comparisons.map(({ attribute, levels }, field) => ({
      attribute,
      level: levels[pair.levels[field]!]?.label ?? null,
      weight: best.scale * pair.weights[field]! + (best.tables[field]?.[pair.levels[field]!] ?? 0),
    }));
    return { left: pair.left, right: pair.right, probability: corrected(pair, best), evidence };
  }
}

function corrected({ probability, levels }: StoredPair, correction: Correction): number {
  if (correction === UNCHANGED) return probability;
  const { scale, prior, tables } = correction;
  return probabilityOf(
    levels.reduce(
      (bits, level, field) => bits + (level === MISSING ? 0 : tables[field]![level]!),
      scale * bitsOf(probability) + prior,
    ),
  );
}

function keyOf({ left, right }: RowPair): bigint {
  return (BigInt(Math.min(left, right)) << 32n) + BigInt(Math.max(left, right));
}

/** Whether the row's `left_row` and `right_row` are one of the pairs. */
function isAmong(pairs: readonly RowPair[]): Sql {
  return pairs.length === 0
    ? sql`false`
    : joinedIn(sql`(CAST(left_row AS BIGINT) << 32) + right_row`, pairs.map(keyOf));
}
