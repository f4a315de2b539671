import { countOf } from '#shared/names.ts';
import { isCleared, type LevelSuggestion } from '#shared/features/privacy.ts';
import { sampleValues } from '#main/query/sample-values.ts';
import type { Reader } from '#main/query/checked-source.ts';
import type { Dataset } from '#main/store/catalog/datasets.ts';
import { detectors } from './detectors.ts';
import { levelsOf } from '#main/privacy/levels.ts';

/** The share of values that must have the shape: more is asked of them where the name says nothing. */
const [WITH_NAME, WITHOUT_NAME] = [0.5, 0.7];
/** One number in ten passes a checksum by chance. */
const MIN_VALUES_WITHOUT_NAME = 3;

/** For attributes that have no tag of their own and are not computed. Nothing is tagged here. */
export async function suggestLevels(dataset: Dataset, reader: Reader): Promise<LevelSuggestion[]> {
  const open = await reader.workspace.read((catalog) =>
    dataset.attributes
      .map(({ id, name }) => ({ name, ...levelsOf(catalog).of(id) }))
      .filter(
        ({ because, level }) =>
          (because === 'untagged' || because === 'dataset-default') && isCleared(reader.actor.clearance, level),
      ),
  );
  const samples = await sampleValues(
    dataset.name,
    open.map(({ name }) => name),
    reader,
  );
  return open.flatMap(({ name: attribute, level }, index) => {
    const found = detect(attribute, samples[index]?.map(({ text }) => text) ?? []);
    // A default that is strict enough already needs no tag.
    return found && (level === 'Unclassified' || !isCleared(level, found.level))
      ? [{ dataset: dataset.name, attribute, ...found }]
      : [];
  });
}

/** In lower case, with single spaces between them. */
export function wordsOf(name: string): string {
  return name
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .replace(/[^\p{L}]+/gu, ' ')
    .trim();
}

export function detect(
  name: string,
  values: readonly string[],
): Pick<LevelSuggestion, 'level' | 'kind' | 'evidence'> | null {
  const words = wordsOf(name);
  const share = (test: ((text: string) => boolean) | undefined): number =>
    test ? values.filter(test).length / Math.max(1, values.length) : 0;
  const findings = detectors.flatMap(({ kind, plural, level, ...detector }) => {
    const named = detector.name.exec(words)?.[0];
    const fitting = named === undefined ? share(detector.certain) : share(detector.value);
    const isLikely =
      named === undefined
        ? fitting >= WITHOUT_NAME && values.length >= MIN_VALUES_WITHOUT_NAME
        : fitting >= WITH_NAME || values.length === 0;
    const evidence = [
      ...(named === undefined ? [] : [`Its name says "${named}".`]),
      ...(values.length === 0
        ? []
        : [`${Math.round(fitting * 100)}% of ${countOf(values.length, 'sampled value')} look like ${plural}.`]),
    ];
    return isLikely ? [{ kind, level, evidence }] : [];
  });
  return findings[0] ?? null;
}
