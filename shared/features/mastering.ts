import { z } from 'zod';
import type { GoldenRule } from './golden-rules.ts';
import { MIN_ANSWERS, type Accuracy, type Evidence, type MatchModel } from './matching.ts';
import { countOf } from '../names.ts';

/** A decision names each of its records, so it cannot be about more than this. */
export const MAX_DECIDED_RECORDS = 10_000;
export const MAX_PAGE = 1_000;

const tamrId = z.string();
const clusterId = z.int().min(1);

/** Clusters are those of the last run. */
export const newDecision = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['match', 'not-match']), records: z.tuple([tamrId, tamrId]) }),
  z.object({ kind: z.literal('merge'), clusters: z.array(clusterId).min(2).max(MAX_PAGE) }),
  /** These records leave their cluster, together. */
  z.object({ kind: z.literal('split'), records: z.array(tamrId).min(1).max(MAX_DECIDED_RECORDS) }),
  z.object({ kind: z.literal('lock'), cluster: clusterId }),
]);
export type NewDecision = z.infer<typeof newDecision>;
export type DecisionKind = NewDecision['kind'];

export const decisionLabels: Readonly<Record<DecisionKind, string>> = {
  match: 'Match',
  'not-match': 'Not a match',
  merge: 'Merge',
  split: 'Split',
  lock: 'Lock',
};

/** `overruled` lists the earlier decisions that now give way to it, wholly or in part. */
export type Decided = Readonly<{ id: number; overruled: readonly number[] }>;

export function describeOverruled({ overruled }: Decided): string {
  return `This contradicts ${countOf(overruled.length, 'earlier decision')} (number ${overruled.join(', ')}). The later one wins.`;
}

export type DecisionInfo = Readonly<{
  id: number;
  kind: DecisionKind;
  user: string;
  at: string;
  status: 'applied' | 'waiting' | 'overruled' | 'records-gone';
  recordCount: number;
  /** The first few that still exist. */
  records: readonly Readonly<{ id: string; cluster: number; label: string }>[];
}>;

export const statusLabels: Readonly<Record<DecisionInfo['status'], string>> = {
  applied: 'Applied',
  waiting: 'Waiting for a run',
  overruled: 'Overruled',
  'records-gone': 'Its records are gone',
};

export type MasteredRecord = Readonly<{
  /** Its `tamr_id`. */
  id: string;
  cluster: number;
  /** The input that it came from. */
  source: string | null;
  /** Null for a row that was typed in, or made from several. */
  origin: Readonly<{ uri: string; record: number }> | null;
  /** As text, in the order of the `attributes` that come with it. */
  values: readonly (string | null)[];
}>;

export type ReviewPair = Readonly<{
  left: MasteredRecord;
  right: MasteredRecord;
  probability: number;
  evidence: readonly Evidence[];
}>;

export type ReviewPairs = Readonly<{
  attributes: readonly string[];
  /** What every pair starts from, as few pairs match. */
  priorWeight: number;
  pairs: readonly ReviewPair[];
}>;

/** What a pair's table lists: the attributes, and null for the whole record if that was compared. */
export function evidenceRows(attributes: readonly string[], { evidence }: ReviewPair): (string | null)[] {
  return [...attributes, ...(evidence.some(({ attribute }) => attribute === null) ? [null] : [])];
}

const NOTABLE_SHIFT = 0.02;

/** How a pair's evidence leads to its probability. */
export function explainScore({ evidence, probability }: ReviewPair, priorWeight: number): string {
  const total = evidence.reduce((sum, { weight }) => sum + weight, priorWeight);
  const alone = 1 / (1 + 2 ** -total);
  const sum = `Every pair starts at ${formatWeight(priorWeight)}. This evidence brings it to ${formatWeight(total)}, or ${formatChance(alone)}.`;
  return Math.abs(alone - probability) < NOTABLE_SHIFT
    ? sum
    : `${sum} The other records that these two may match make that ${formatChance(probability)}.`;
}

/** A sentence on how right the last run is, and one on what the waiting answers will change, if they will. */
export function describeAccuracy({ answerCount, estimate, joining, parting }: Accuracy): string[] {
  const percent = ([low, high]: readonly [number, number]): string =>
    `${Math.floor(low * 100)}–${Math.ceil(high * 100)}%`;
  const missing = MIN_ANSWERS - answerCount;
  return [
    ...(missing > 0 ? [`Answer ${countOf(missing, 'more pair')} for an estimate of precision and recall.`] : []),
    ...(estimate
      ? [
          `Going by ${countOf(answerCount, 'answer')}, about ${percent(estimate.precision)} of the pairs put together are right (precision), and ${percent(estimate.recall)} of the matches among the compared pairs were found (recall).`,
        ]
      : []),
    ...(joining + parting > 0
      ? [
          `With your answers, the next run should change about ${countOf(joining + parting, 'pair')}: ${joining.toLocaleString('en-US')} joined and ${parting.toLocaleString('en-US')} parted.`,
        ]
      : []),
  ];
}

export const clusterQuery = z.object({
  /** Keeps clusters in which a value contains this text, ignoring case, or that have it as their ID. */
  search: z.string().optional(),
  show: z.enum(['all', 'duplicates', 'locked']).optional(),
  /** The largest first, the least sure first, or by ID. */
  sort: z.enum(['size', 'confidence', 'id']).optional(),
});
export type ClusterQuery = z.infer<typeof clusterQuery>;

export type ClusterSummary = Readonly<{
  id: number;
  size: number;
  /** The lowest of its records'. */
  confidence: number;
  /** Some values of its first record. */
  label: string;
  /** The decision that locks it. */
  lock: number | null;
  /** A decision that has been made since the run changes it. */
  isChanging: boolean;
}>;

export type ClusterPage = Readonly<{ total: number; clusters: readonly ClusterSummary[] }>;

/** `from` is null when no record has a value. */
export type GoldenValue = Readonly<{
  attribute: string;
  value: string | null;
  rule: GoldenRule;
  from: Omit<MasteredRecord, 'values'> | null;
}>;

export type ClusterDetail = ClusterSummary &
  Readonly<{
    attributes: readonly string[];
    /** The first `MAX_PAGE`. */
    records: readonly (MasteredRecord & Readonly<{ confidence: number }>)[];
    /** Only those that the reader may see. */
    golden: readonly GoldenValue[];
  }>;

/** Of the last run, and the decisions as they stand. */
export type MasteringOverview = Readonly<{
  model: MatchModel;
  clusterCount: number;
  /** Clusters of more than one record. */
  duplicateCount: number;
  decisionCount: number;
  waitingCount: number;
}>;

/** It never rounds to a certainty. */
export function formatChance(probability: number): string {
  if (probability > 0.99 && probability < 1) return '>99%';
  return probability > 0 && probability < 0.01 ? '<1%' : `${Math.round(probability * 100)}%`;
}

/** In bits, with its sign. */
export function formatWeight(weight: number): string {
  return `${weight >= 0 ? '+' : '−'}${Math.abs(weight).toFixed(1)}`;
}
