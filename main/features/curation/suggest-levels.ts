import { countOf } from '#shared/names.ts';
import { describeSource, isCleared, type Clearance, type LevelSuggestion } from '#shared/features/privacy.ts';
import { sampleValues } from '#main/query/sample-values.ts';
import type { Reader } from '#main/query/checked-source.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import type { Dataset } from '#main/store/catalog/datasets.ts';
import { copiesIn } from '#main/store/tables/inherited-properties.ts';
import { sourceName } from '#main/privacy/explain.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import { NOW, provenanceOf } from '#main/privacy/provenance.ts';
import { detectors, plainWords, shareOf } from './detectors.ts';

/** The share of values that must have the shape: more is asked of them where the name says nothing. */
const [WITH_NAME, WITHOUT_NAME] = [0.5, 0.7];
/** One number in ten passes a checksum by chance. */
const MIN_VALUES_WITHOUT_NAME = 3;

type Finding = Pick<LevelSuggestion, 'level' | 'kind' | 'evidence'>;

/** For attributes that have no tag of their own. Nothing is tagged here. */
export async function suggestLevels(dataset: Dataset, reader: Reader): Promise<LevelSuggestion[]> {
  const { workspace, actor } = reader;
  // Those that are tagged are read too, since they can show that the rows are people.
  const { readable, isSettled } = await workspace.read((catalog) => {
    const levels = levelsOf(catalog);
    const cleared = dataset.attributes.filter(({ id }) => isCleared(actor.clearance, levels.of(id).level));
    return { readable: cleared, isSettled: cleared.every(({ id }) => levels.tagOf(id) !== null) };
  });
  if (isSettled) return [];
  const samples = await sampleValues(
    dataset.name,
    readable.map(({ name }) => name),
    reader,
  );
  const findings = detectAll(readable.map(({ name }, index) => [name, samples[index]?.map(({ text }) => text) ?? []]));
  return workspace.read((catalog) =>
    readable.flatMap(({ id, name: attribute }, index) => {
      const found = findings[index];
      if (!found || levelsOf(catalog).tagOf(id) !== null) return [];
      const targets = targetsFor(catalog, id, found.level).flatMap((target) => {
        const name = sourceName(catalog, target);
        return name.deleted || name.attribute === null ? [] : { dataset: name.dataset, attribute: name.attribute };
      });
      const sources = targets.filter((target) => target.dataset !== dataset.name).map(describeSource);
      const evidence = [...found.evidence, ...(sources.length > 0 ? [`Accepting tags ${sources.join(', ')}.`] : [])];
      return targets.length > 0 ? { dataset: dataset.name, attribute, ...found, evidence, targets } : [];
    }),
  );
}

/**
 * What to tag so that an attribute has the level. A copy's source holds the same values, and needs the tag as much. An
 * output that is made from something unclassified cannot be tagged without a reason, so that is classified instead.
 */
function targetsFor(catalog: Catalog, attribute: number, wanted: Clearance): number[] {
  const levels = levelsOf(catalog);
  const targets: number[] = [];
  const reached = new Set([attribute]);
  for (const id of reached) {
    const { level } = levels.of(id);
    if (levels.tagOf(id) !== null || (level !== 'Unclassified' && isCleared(level, wanted))) continue;
    const dataset = levels.datasetOf(id);
    const sources =
      level === 'Unclassified'
        ? provenanceOf(catalog, dataset, NOW).scripts.flatMap(({ lineage }) => lineage.columns[id] ?? [])
        : (copiesIn(catalog, dataset).get(id) ?? []);
    const open = sources.filter((source) => source > 0 && levels.tagOf(source) === null);
    for (const source of open) reached.add(source);
    if (open.length === 0 && isCleared(wanted, levels.inherited(id)?.level ?? 'P1')) targets.push(id);
  }
  return targets;
}

/** What each attribute of a dataset looks like. Weaker signs count once another attribute shows that the rows are people. */
export function detectAll(
  attributes: readonly (readonly [name: string, values: readonly string[]])[],
): (Finding | undefined)[] {
  const first = attributes.map(([name, values]) => detect(name, values, false));
  const isAmongPeople = detectors.some(
    ({ kind, marksPeople }) => marksPeople && first.some((one) => one?.kind === kind),
  );
  return attributes.map(
    ([name, values], index) => first[index] ?? (isAmongPeople ? detect(name, values, true) : undefined),
  );
}

function detect(name: string, values: readonly string[], isAmongPeople: boolean): Finding | undefined {
  const words = plainWords(name);
  const sampled = countOf(values.length, 'sampled value');
  for (const { kind, plural, level, ...detector } of detectors) {
    const named = detector.name.exec(words)?.[0];
    const test = named === undefined ? detector.certain : detector.value;
    const fitting = test ? shareOf(values, test) : 0;
    const share = values.length === 0 ? [] : [`${Math.round(fitting * 100)}% of ${sampled} look like ${plural}.`];
    if (named !== undefined && (fitting >= WITH_NAME || values.length === 0))
      return { kind, level, evidence: [`Its name says "${named}".`, ...share] };
    if (fitting >= WITHOUT_NAME && values.length >= MIN_VALUES_WITHOUT_NAME) return { kind, level, evidence: share };
    if (detector.likely?.({ words, values, isAmongPeople })) {
      const setting = isAmongPeople ? ', and its rows seem to be people' : '';
      return { kind, level, evidence: [`Taken together, its ${sampled} look like ${plural}${setting}.`] };
    }
  }
  return undefined;
}
