import { z } from 'zod';

export const PRIVACY_KEY = 'privacy';

/** P1 is public and P4 the most sensitive. Case and spaces do not matter on the way in. */
export const clearance = z.enum(['P1', 'P2', 'P3', 'P4']);
export type Clearance = z.infer<typeof clearance>;

export type Level = Clearance | 'Unclassified';

/** From least to most strict. Unclassified data could be anything, so only P4 is stricter. */
export const strictness: readonly Level[] = ['P1', 'P2', 'P3', 'Unclassified', 'P4'];

export function isStricter(a: Level, b: Level): boolean {
  return strictness.indexOf(a) > strictness.indexOf(b);
}

export function strictest(levels: Iterable<Level>): Level {
  let found: Level = 'P1';
  for (const level of levels) if (isStricter(level, found)) found = level;
  return found;
}

export function isCleared(cleared: Clearance, level: Level): boolean {
  return !isStricter(level, cleared);
}

export function isPrivacyKey(key: string): boolean {
  return key.replace(/\s/g, '').toLowerCase() === PRIVACY_KEY;
}

export function parseClearance(text: string): Clearance | undefined {
  return clearance.safeParse(text.replace(/\s/g, '').toUpperCase()).data;
}

/** One link in the answer to "why is this P3?". The last says where the level was set, or that it was not. */
export type LevelStep = Readonly<{
  /** Empty for the pseudonym key. */
  dataset: string;
  /** Null for the columns of a source record that no attribute holds. */
  attribute: string | null;
  level: Level;
  because:
    | 'tag'
    | 'dataset-default'
    | 'untagged'
    /** A column that its dataset's default was not chosen for: one that a later file brought, or that was ignored. */
    | 'undecided'
    | 'lowered'
    | 'key'
    /** It was computed from no attribute. */
    | 'constant'
    /** The next step's attribute gave its values, or decided which rows exist or their order. */
    | 'values'
    | 'rows'
    | 'order';
  /** For `lowered`. */
  lowering?: Readonly<{ from: Level; reason: string; user: string; at: string }>;
  /** The dataset or attribute is gone; its tag still counts. */
  deleted: boolean;
}>;

/** What the privacy levels did to a view. */
export type ViewPrivacy = Readonly<{
  /** The strictest level that the shown columns hold. */
  level: Level;
  /** Columns that `*` left out. */
  withheld: readonly Readonly<{ name: string; level: Level }>[];
  /** The attribute that decided the rows or their order, where that makes every column stricter than P1. */
  floor: Readonly<{
    level: Level;
    dataset: string;
    attribute: string | null;
    role: 'rows' | 'order';
    /** Whether a column would be less strict without it. An unclassified floor over constants alone does not count. */
    raises: boolean;
  }> | null;
}>;

/** To leave out what is stricter than a level: those columns, or the rows of the inputs that hold such values. */
export const privacyLimit = z.object({ level: clearance, withhold: z.enum(['columns', 'rows']) });
export type PrivacyLimit = z.infer<typeof privacyLimit>;

export type ExportPlan = ViewPrivacy &
  Readonly<{
    /** Its level if all that is unclassified were P1. `level` alone would let Unclassified hide P3. */
    highestTagged: Level;
    /** Whether its rows can be told apart by input, as `withhold: 'rows'` needs. */
    canWithholdRows: boolean;
    withheldInputs: readonly string[];
    /** The system attributes that are left out because they would undo a lowering. */
    leftOut?: readonly string[];
  }>;

/** The highest level that an export holds, as its messages and the audit log state it. */
export function describeHighest({ level, highestTagged }: Pick<ExportPlan, 'level' | 'highestTagged'>): string {
  return level === highestTagged || highestTagged === 'P1' ? level : `${highestTagged} and ${level}`;
}

export type AttributeLevel = Readonly<{
  dataset: string;
  attribute: string;
  level: Level;
  /** Its own `privacy` property, if it has one. */
  tag: Clearance | null;
  because: LevelStep['because'];
}>;

/** The evidence never holds a value. */
export type LevelSuggestion = Readonly<{
  dataset: string;
  attribute: string;
  level: Clearance;
  kind: string;
  evidence: readonly string[];
  /** What accepting it tags: the attribute itself, or for a project's output what that is made from. */
  targets: readonly Readonly<{ dataset: string; attribute: string }>[];
}>;

/** The tags that accepting the suggestions sets. Where two meet in one attribute, the stricter holds. */
export function tagsFor(
  suggestions: readonly LevelSuggestion[],
): (LevelSuggestion['targets'][number] & Pick<LevelSuggestion, 'level'>)[] {
  const tags = suggestions
    .toSorted((a, b) => strictness.indexOf(a.level) - strictness.indexOf(b.level))
    .flatMap(({ targets, level }) => targets.map((target) => [describeSource(target), { ...target, level }] as const));
  return [...new Map(tags).values()];
}

/** For a message: `"email" of "people"`. */
export function describeSource({ dataset, attribute }: Pick<LevelStep, 'dataset' | 'attribute'>): string {
  if (dataset === '') return 'the pseudonym key';
  return `${attribute === null ? 'the raw source record' : `"${attribute}"`} of "${dataset}"`;
}

const reasons: Readonly<Record<LevelStep['because'], string>> = {
  tag: 'it is tagged so',
  'dataset-default': "that is its dataset's default",
  untagged: 'neither it nor its dataset is tagged',
  undecided: 'it is a new or ignored column, which nobody has classified',
  lowered: 'it was lowered',
  key: 'whoever can use it can test guesses at any pseudonym',
  constant: 'it is made from no attribute',
  values: 'its values come from the next',
  rows: 'the next decided which rows it has',
  order: 'the next decided the order of its rows',
};

export function describeStep(step: LevelStep): string {
  const { level, because, lowering, deleted } = step;
  const record = lowering ? ` from ${lowering.from} by ${lowering.user}: ${lowering.reason}` : '';
  return `${describeSource(step)}${deleted ? ' (deleted)' : ''} is ${level}: ${reasons[because]}${record}.`;
}
