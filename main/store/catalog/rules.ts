import type { DataType } from '#shared/data-type.ts';
import type { Span } from '#shared/errors.ts';
import type { OutputRole } from '#shared/features/project-kinds.ts';
import type { RuleDefinition, RuleTest } from '#shared/features/rules.ts';
import type { RuleSubject } from '#shared/language/check/check-rule.ts';
import { scriptName } from '#shared/language/tokens.ts';
import type { Catalog } from './catalog.ts';
import { findDataset, type Dataset } from './datasets.ts';

/** A test as it was written, with what its names meant then, so that it follows a rename. */
export type BoundTest = Readonly<{
  test: RuleTest;
  /** The attributes that it names. */
  attributes?: readonly (readonly [name: string, id: number, type: DataType])[];
  /** Where its expression names them, in order. */
  mentions?: readonly (Span & Readonly<{ name: string }>)[];
  /** The IDs of what it looks in. */
  other?: Readonly<{ dataset: number; attribute: number }>;
}>;

export type StoredRule = BoundTest & Pick<RuleDefinition, 'property'> & Readonly<{ warn: boolean }>;

/** What a rule belongs to. One that is tied to a property belongs to nothing. */
export type RuleOwner = Readonly<{
  dataset?: number;
  /** The read component that has it among its tests. */
  dataflow?: number;
  /** A definition file can give an output rules before the first run has made it. */
  output?: Readonly<{ project: number; role: OutputRole }>;
}>;

export type Rule = Readonly<{
  id: number;
  name: string;
  dataset: number | null;
  dataflow: number | null;
  component: string | null;
  project: number | null;
  role: OutputRole | null;
  stored: StoredRule;
}>;

/** A rule on one dataset, in today's names. */
export type AppliedRule = RuleSubject &
  Readonly<{
    rule: Rule;
    dataset: Dataset;
    /** The dataset that it looks in. */
    other?: Dataset;
  }>;

const LIVE = `
  SELECT r.id, r.name, ifnull(r.dataset_id, o.dataset_id) AS dataset, r.dataflow_id AS dataflow, f.name AS component,
    r.project_id AS project, r.role, r.definition
  FROM rules r LEFT JOIN project_outputs o USING (project_id, role) LEFT JOIN dataflows f ON f.id = r.dataflow_id
    LEFT JOIN datasets d ON d.id = r.dataset_id LEFT JOIN projects p ON p.id = r.project_id
  WHERE f.deleted_at IS NULL AND d.deleted_at IS NULL AND (p.deleted_at IS NULL OR o.dataset_id IS NOT NULL)
  ORDER BY r.id`;
const RULE_TABLES = ['rules', 'project_outputs', 'dataflows', 'datasets', 'projects'];

export function listRules(catalog: Catalog): readonly Rule[] {
  const load = (): Rule[] =>
    catalog
      .all<Omit<Rule, 'stored'> & { definition: string }>(LIVE)
      .map(({ definition, ...rule }) => ({ ...rule, stored: JSON.parse(definition) as StoredRule }));
  return catalog.memo('rules', load, RULE_TABLES);
}

export function rulesOn(catalog: Catalog, id: number): AppliedRule[] {
  const rules = listRules(catalog).filter((rule) => rule.dataset === id || rule.stored.property);
  const dataset = rules.length > 0 ? findDataset(catalog, id) : undefined;
  if (dataset === undefined) return [];
  return rules.flatMap((rule): AppliedRule[] => {
    const { property, other: otherIds } = rule.stored;
    const other = otherIds && findDataset(catalog, otherIds.dataset);
    const test = renamed(rule.stored, dataset, other);
    if (property === undefined) {
      const nameOf = (own: number): string => dataset.attributes.find((attribute) => attribute.id === own)?.name ?? '';
      const writtenFor = new Map(rule.stored.attributes?.map(([, own, type]) => [nameOf(own), type]));
      const lookedIn = test.kind === 'found-in' ? findDataset(catalog, test.dataset) : undefined;
      return [{ rule, dataset, test, writtenFor, other: lookedIn }];
    }
    const query = 'SELECT attribute_id AS id FROM properties WHERE dataset_id = ? AND key = ? AND value = ?';
    const having = new Set(catalog.all<{ id: number }>(query, id, property.key, property.value).map((one) => one.id));
    const values = dataset.attributes.filter((attribute) => having.has(attribute.id)).map(({ name }) => name);
    // The property may have come with the very file that the rule refused.
    const hasRefused = (): unknown =>
      catalog.first('SELECT 1 FROM rule_results WHERE dataset_id = ? AND rule_id = ? AND refused', id, rule.id);
    return values.length > 0 || hasRefused() ? [{ rule, dataset, test, values }] : [];
  });
}

/** Each dataset that the rule holds for. */
export function applicationsOf(catalog: Catalog, { id, dataset, stored }: Rule): AppliedRule[] {
  const ids = stored.property
    ? catalog.all<{ id: number }>('SELECT id FROM datasets WHERE deleted_at IS NULL ORDER BY id').map((one) => one.id)
    : [dataset ?? 0];
  return ids.flatMap((one) => rulesOn(catalog, one).filter(({ rule }) => rule.id === id));
}

/** A name whose attribute or dataset has gone stays, and so means whatever has that name now. */
function renamed({ test, attributes, mentions = [], other: ids }: BoundTest, own: Dataset, other?: Dataset): RuleTest {
  const idsByName = new Map(attributes?.map(([name, id]) => [name, id]));
  const nameOf = (name: string): string => own.attributes.find(({ id }) => id === idsByName.get(name))?.name ?? name;
  switch (test.kind) {
    case 'require':
    case 'overall': {
      const expression = mentions
        .filter(({ name }) => nameOf(name) !== name)
        .reduceRight(
          (text, { from, to, name }) => text.slice(0, from) + scriptName(nameOf(name)) + text.slice(to),
          test.expression,
        );
      return { ...test, expression };
    }
    case 'unique':
      return { ...test, attributes: test.attributes.map(nameOf) };
    case 'found-in':
      return {
        ...test,
        attribute: nameOf(test.attribute),
        dataset: other?.name ?? test.dataset,
        as: other?.attributes.find(({ id }) => id === ids?.attribute)?.name ?? test.as,
      };
    case 'row-count':
    case 'row-change':
      return test;
  }
}

/** Without `previous` it adds a rule. A rule that has changed loses its results. */
export function storeRule(catalog: Catalog, name: string, owner: RuleOwner, stored: StoredRule, previous?: Rule): void {
  const definition = JSON.stringify(stored);
  if (previous === undefined) {
    const { dataset = null, dataflow = null } = owner;
    const output = dataset === null ? owner.output : undefined;
    const place = { project_id: output?.project ?? null, role: output?.role ?? null };
    catalog.insert('rules', { name, dataset_id: dataset, dataflow_id: dataflow, ...place, definition });
    return;
  }
  catalog.run('UPDATE rules SET name = ?, definition = ? WHERE id = ?', name, definition, previous.id);
  if (definition !== JSON.stringify(previous.stored))
    for (const table of ['rule_results', 'refused_rows'])
      catalog.run(`DELETE FROM ${table} WHERE rule_id = ?`, previous.id);
}

/** For an output, where a column under a new name is a new attribute. `successors` has its ID by that of the old one. */
export function followAttributes(catalog: Catalog, successors: ReadonlyMap<number, number>): void {
  const follow = (id: number): number => successors.get(id) ?? id;
  for (const rule of successors.size > 0 ? listRules(catalog) : []) {
    const { attributes, other } = rule.stored;
    const stored = {
      ...rule.stored,
      attributes: attributes?.map(([name, id, type]) => [name, follow(id), type] as const),
      other: other && { ...other, attribute: follow(other.attribute) },
    };
    storeRule(catalog, rule.name, {}, stored, rule);
  }
}

export function removeRule(catalog: Catalog, { id }: Rule): void {
  catalog.run('DELETE FROM rules WHERE id = ?', id);
}
