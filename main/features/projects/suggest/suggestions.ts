import { setImmediate } from 'node:timers/promises';
import { unifiedTypes, type TypedAttribute } from '#shared/language/check/input-table.ts';
import type { AttributeSchema, DatasetSchema } from '#shared/language/schema.ts';
import { tokenize, unquote } from '#shared/language/tokens.ts';
import { looseName } from '#shared/names.ts';
import type { Merge, Suggestion } from '#shared/features/projects.ts';
import type { Reader } from '#main/query/checked-source.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { projectSchema, requireProject, scriptsOf, unifiedAttributes } from '#main/store/catalog/projects.ts';
import { keptUnified, requireUnified } from '#main/store/catalog/unified-attributes.ts';
import { compareNames, parseName } from '#main/features/attribute-names/compare-names.ts';
import { describeValues } from './compare-values.ts';
import { findMatches, type Candidate, type Match } from './match.ts';
import { sampleValues, type Sampled } from '#main/query/sample-values.ts';

const SAMPLED_INPUTS = 2;

type Source = Readonly<{ input: DatasetSchema; place: number; attribute: AttributeSchema }>;
type PartlyFilled = TypedAttribute & Readonly<{ sources: readonly Source[]; priority: number }>;
type Item = Candidate & Readonly<{ unified: PartlyFilled }>;

/** Pairs of unified attributes that seem to be one. Any of them can be accepted, in any order. */
export async function suggestMerges(name: string, reader: Reader): Promise<Suggestion[]> {
  const { partials, dismissed } = await reader.workspace.read((catalog) => ({
    partials: partlyFilled(catalog, name),
    dismissed: new Set(
      catalog
        .all<{ pair: string }>("SELECT first_id || ' ' || second_id AS pair FROM dismissed_suggestions")
        .map(({ pair }) => pair),
    ),
  }));
  const samples = await sampleSources(partials, reader);
  const items: Item[] = [];
  for (const unified of partials) {
    const { id, sources, type } = unified;
    items.push({
      id,
      unified,
      name: parseName(unified.name),
      sourceNames: new Set(sources.map(({ attribute }) => looseName(attribute.name))),
      inputs: sources.reduce((bits, { place }) => bits | (1n << BigInt(place)), 0n),
      values: describeValues(
        type,
        sources.map(({ attribute }) => samples.get(attribute.id) ?? []),
      ),
    });
    await setImmediate();
  }
  const mayMerge = (a: Item, b: Item): boolean =>
    (a.inputs & b.inputs) === 0n &&
    compareNames(a.name, b.name) !== null &&
    !dismissed.has(pairOf(a.id, b.id).join(' '));
  return gather(await findMatches(items, reader.signal), mayMerge, items);
}

function partlyFilled(catalog: Catalog, name: string): PartlyFilled[] {
  const project = requireProject(catalog, name);
  const schema = projectSchema(catalog, project);
  const kept = keptUnified(catalog, project.id);
  const inScripts = new Set(
    scriptsOf(catalog, project)
      .flatMap((script) => tokenize(script))
      .map(({ kind, text }) => (kind === 'quoted-name' ? unquote(text) : text)),
  );
  const sourceOf = new Map(
    schema.inputs.flatMap((input, place) =>
      input.attributes.map((attribute) => [attribute.id, { input, place, attribute }] as const),
    ),
  );
  return unifiedTypes(schema)
    .map((unified) => ({
      ...unified,
      sources: [...unified.mapped].flatMap((id) => sourceOf.get(id) ?? []).sort((a, b) => a.place - b.place),
      // The name that survives a merge is one that a user made or that a script needs.
      priority: Number(kept.has(unified.id)) + 2 * Number(inScripts.has(unified.name)),
    }))
    .filter(({ sources }) => new Set(sources.map(({ place }) => place)).size < schema.inputs.length);
}

/** By attribute ID. Each unified attribute is sampled in its first and last input that has values. */
async function sampleSources(partials: readonly PartlyFilled[], reader: Reader): Promise<Map<number, Sampled[]>> {
  const wanted = new Map<DatasetSchema, AttributeSchema[]>();
  for (const { sources } of partials) {
    const filled = sources.filter(({ attribute }) => !attribute.untyped);
    for (const { input, attribute } of filled.toSpliced(1, Math.max(0, filled.length - SAMPLED_INPUTS)))
      wanted.set(input, [...(wanted.get(input) ?? []), attribute]);
  }
  const samples = new Map<number, Sampled[]>();
  for (const [input, attributes] of wanted) {
    const found = await sampleValues(
      input.name,
      attributes.map(({ name }) => name),
      reader,
    );
    attributes.forEach(({ id }, place) => samples.set(id, found[place] ?? []));
  }
  return samples;
}

/** Matches become groups in which every two may merge, and each group goes to one of its members. */
function gather(
  matches: readonly Match<Item>[],
  mayMerge: (a: Item, b: Item) => boolean,
  items: readonly Item[],
): Suggestion[] {
  const groups = new Map<Item, readonly Item[]>();
  const used: Match<Item>[] = [];
  for (const match of matches) {
    const [first = [], second = []] = match.pair.map((item) => groups.get(item) ?? [item]);
    if (first === second || !first.every((a) => second.every((b) => mayMerge(a, b)))) continue;
    const group = [...first, ...second];
    for (const item of group) groups.set(item, group);
    used.push(match);
  }
  return items.flatMap((item) => {
    const [target] = (groups.get(item) ?? []).toSorted(
      (a, b) => b.unified.priority - a.unified.priority || items.indexOf(a) - items.indexOf(b),
    );
    if (target === undefined || target === item) return [];
    const match =
      matches.find(({ pair }) => pair.includes(item) && pair.includes(target)) ??
      used.find(({ pair }) => pair.includes(item));
    const via = match?.pair.find((one) => one !== item && one !== target);
    return {
      from: item.unified.name,
      to: target.unified.name,
      inputs: [...new Set(item.unified.sources.map(({ input }) => input.name))],
      evidence: [
        ...(via ? [`It is like "${via.unified.name}", which goes there too`] : []),
        ...(match?.evidence ?? []),
      ],
    };
  });
}

function pairOf(a: number, b: number): [number, number] {
  return a < b ? [a, b] : [b, a];
}

export function dismissSuggestion(catalog: Catalog, project: number, { from, to }: Merge, dismissed: boolean): void {
  const all = unifiedAttributes(catalog, project);
  catalog.run(
    dismissed
      ? 'INSERT OR IGNORE INTO dismissed_suggestions VALUES (?, ?)'
      : 'DELETE FROM dismissed_suggestions WHERE first_id = ? AND second_id = ?',
    ...pairOf(requireUnified(all, from).id, requireUnified(all, to).id),
  );
}
