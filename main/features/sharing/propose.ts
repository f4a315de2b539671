import { isNested, isNumeric, typeName } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import { isCleared, type Level } from '#shared/features/privacy.ts';
import { bandWidth, generalisations, treatmentLabels } from '#shared/features/sharing.ts';
import type { ColumnChoice, SharedColumn, SharingChoices, Treatment } from '#shared/features/sharing.ts';
import { linksToSource } from '#shared/language/hidden-columns.ts';
import { isMoment } from '#shared/widen.ts';
import { plainWords } from '#main/features/curation/detectors.ts';
import { detectAll } from '#main/features/curation/suggest-levels.ts';
import { aboveClearance, type Actor } from '#main/privacy/actor.ts';
import { keyAboveClearance } from '#main/privacy/gate.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { sampleValues } from '#main/query/sample-values.ts';
import { requireAttribute, requireDataset, type Attribute } from '#main/store/catalog/datasets.ts';

const IDENTIFIER = /\b(id|uuid|guid|mrn|identifier|key|ref|reference|number|no)$/;
/** Even at a low level, these tie a row to the same person's rows elsewhere. */
const PERSON_ID = /^id$|\b(patient|person|customer|client|member|employee|student|user|subject) (id|number|no)$/;
const DEMOGRAPHIC =
  /\b(age|birth|born|sex|gender|ethnic\w*|race|nationality|religion|marital|occupation|profession|job|city|town|village|county|district|region|province|state|country)\b/;

/** By the kind that was detected. Any other kind of personal data is dropped. */
const treatmentOfKind: Readonly<Record<string, Treatment>> = {
  identifier: 'pseudonym',
  'national ID': 'pseudonym',
  'e-mail address': 'pseudonym',
  'card number': 'mask',
  'bank account': 'mask',
  'birth date': 'year',
  postcode: 'district',
  'exact location': 'band',
};
const INDIRECT_KINDS: ReadonlySet<string | null> = new Set([
  'birth date',
  'postcode',
  'exact location',
  'ethnic origin',
  'religion',
]);
const BANDS = 5;

type Subject = Attribute &
  Readonly<{ level: Level; isKey: boolean; values: readonly string[]; kind: string | undefined }>;

/** Each attribute with the user's choice for it, or else a proposal. An earlier project's system attributes are never copied. */
export async function proposeColumns(choices: SharingChoices, reader: Reader): Promise<SharedColumn[]> {
  const { attributes, chosen, indirect } = await reader.workspace.read((catalog) => {
    const dataset = requireDataset(catalog, choices.dataset);
    const nameOf = (typed: string): string => {
      const { name } = requireAttribute(dataset, typed);
      if (linksToSource(name))
        throw new UserError('refused', `"${name}" leads back to the source, and is never copied.`);
      return name;
    };
    if (choices.person !== undefined) requireAttribute(dataset, choices.person);
    const byName = new Map((choices.columns ?? []).map((choice) => [nameOf(choice.attribute), choice]));
    if (byName.size < (choices.columns?.length ?? 0))
      throw new UserError('refused', 'An attribute has been given two treatments.');
    return {
      chosen: byName,
      indirect: choices.indirect?.map(nameOf),
      attributes: dataset.attributes
        .filter(({ name }) => !linksToSource(name))
        .map((one) => ({
          ...one,
          level: levelsOf(catalog).of(one.id).level,
          isKey: dataset.key.join() === `${one.id}`,
        })),
    };
  });
  const samples = await sampleValues(
    choices.dataset,
    attributes.map(({ name }) => name),
    reader,
  );
  const values = samples.map((sample) => sample.map(({ text }) => text));
  const findings = detectAll(attributes.map(({ name }, index) => [name, values[index] ?? []]));
  return attributes.map((attribute, index) => {
    const subject = { ...attribute, values: values[index] ?? [], kind: findings[index]?.kind };
    const proposed = propose(subject, choices.level, reader.actor);
    const choice = chosen.get(attribute.name);
    return {
      ...proposed,
      ...(choice && { treatment: allowed(choice, subject, proposed, reader.actor) }),
      width: choice?.width ?? proposed.width,
      indirect: indirect?.includes(attribute.name) ?? proposed.indirect,
    };
  });
}

function propose(subject: Subject, target: SharingChoices['level'], actor: Actor): SharedColumn {
  const { name, type, level, isKey } = subject;
  const words = plainWords(name);
  const kind = subject.kind ?? (!isMoment(type) && (isKey || IDENTIFIER.test(words)) ? 'identifier' : null);
  const isStricter = !isCleared(target, level);
  const staysAsItIs = !isStricter && !(kind === 'identifier' && (isKey || PERSON_ID.test(words)));
  const byType = isMoment(type) ? 'year' : isNumeric(type) ? 'band' : 'drop';
  const wanted = staysAsItIs ? 'keep' : kind === null ? byType : (treatmentOfKind[kind] ?? 'drop');
  const treatments = treatmentsFor(subject, actor);
  return {
    attribute: name,
    level,
    kind,
    treatment: treatments.includes(wanted) ? wanted : 'drop',
    treatments,
    width: /\bage\b/.test(words) ? 10 : kind === 'exact location' ? 0.1 : widthFor(subject),
    indirect:
      INDIRECT_KINDS.has(kind) || (kind === null && (DEMOGRAPHIC.test(words) || (isStricter && isMoment(type)))),
  };
}

function treatmentsFor({ type, level }: Subject, { clearance }: Actor): Treatment[] {
  if (!isCleared(clearance, level)) return ['drop'];
  if (isNested(type)) return ['drop', 'keep'];
  const isWhole = type.kind === 'integer' || type.kind === 'long';
  return [
    'drop',
    ...(clearance === 'P4' ? (['pseudonym'] as const) : []),
    ...(isMoment(type) ? (['year', 'month'] as const) : []),
    ...(isNumeric(type) ? (['band'] as const) : []),
    ...(type.kind === 'string' || isWhole ? (['district', 'mask'] as const) : []),
    'keep',
  ];
}

function allowed(
  choice: ColumnChoice,
  { name, type, level }: Subject,
  proposed: SharedColumn,
  actor: Actor,
): Treatment {
  const suitable = [proposed.treatment, ...proposed.treatments].find((one) =>
    choice.treatment === 'generalise' ? generalisations.includes(one) : one === choice.treatment,
  );
  if (suitable) return suitable;
  if (!isCleared(actor.clearance, level)) throw new UserError('forbidden', aboveClearance(`"${name}"`, level, actor));
  if (choice.treatment === 'pseudonym' && actor.clearance !== 'P4')
    throw new UserError('forbidden', keyAboveClearance(actor));
  const label = choice.treatment === 'generalise' ? 'Generalising' : `"${treatmentLabels[choice.treatment]}"`;
  throw new UserError('refused', `${label} does not suit "${name}", whose type is ${typeName(type)}.`, {
    hint: 'Change its type first, or choose another treatment.',
  });
}

/** A round width that puts most of the values in a handful of bands. */
function widthFor({ type, values }: Subject): number {
  const numbers = (isNumeric(type) ? values.map(Number) : []).filter(Number.isFinite).sort((a, b) => a - b);
  const at = (share: number): number => numbers[Math.round(share * (numbers.length - 1))] ?? 0;
  // A band of one whole number would hide nothing.
  const least = Math.max((at(0.9) - at(0.1)) / BANDS, type.kind === 'integer' || type.kind === 'long' ? 2 : 0);
  const power = Math.floor(Math.log10(least));
  return bandWidth.safeParse([1, 2, 5, 10].map((n) => Number(`${n}e${power}`)).find((n) => n >= least)).data ?? 10;
}
