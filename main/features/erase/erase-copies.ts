import { tokenize, unquote, type Token } from '#shared/language/tokens.ts';
import { listNames } from '#shared/names.ts';
import { listQueries } from '#main/features/datasets/saved-queries.ts';
import { within, type RunningJob } from '#main/features/jobs/jobs.ts';
import { runProject } from '#main/features/projects/run/run.ts';
import { forgetArrangements } from '#main/features/rows/arrangements.ts';
import type { Services } from '#main/features/services.ts';
import { explainError } from '#main/features/to-user-error.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import {
  quotesValuesOf,
  scriptedPipeline,
  scriptedProject,
  scriptedQuery,
  type Scripted,
} from '#main/privacy/private-scripts.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findDataset, findDeletedDataset, requireDataset } from '#main/store/catalog/datasets.ts';
import { listDeleted } from '#main/store/catalog/deleted.ts';
import { listPipelines } from '#main/store/catalog/pipelines.ts';
import { listProjects, outputIds, projectWriting, type Project } from '#main/store/catalog/projects.ts';
import { listRules } from '#main/store/catalog/rules.ts';
import type { Lineage } from '#main/store/tables/lineage.ts';
import type { RunInputs } from '#main/store/tables/run-inputs.ts';
import { forgetBefore } from '#main/store/tables/writes.ts';

// A dataset's old values are also in what was made from it, in messages, and in the names and scripts of past runs.

type Named = Readonly<{ id: number; name: string }>;

/** Call after the dataset's own history has been erased. Returns what the user should know. */
export async function eraseCopies(
  name: string,
  services: Services & Readonly<{ signal: AbortSignal }>,
  job: RunningJob,
): Promise<string[]> {
  const { workspace, signal } = services;
  const { id, copies, projects } = await workspace.readLatest((catalog) => {
    const { id: erased } = requireDataset(catalog, name);
    const made = madeFrom(catalog, erased);
    const writers = made.flatMap((copy) => (findDataset(catalog, copy) && projectWriting(catalog, copy)) ?? []);
    return { id: erased, copies: made, projects: [...new Map(writers.map((one) => [one.id, one])).values()] };
  });
  const [done, notes] = [[] as Project[], [] as string[]];
  for (const [index, project] of projects.entries()) {
    const part = within(job, index / projects.length, (index + 1) / projects.length, `${project.name}: `);
    try {
      await runProject(project.name, services, part);
      done.push(project);
    } catch (thrown) {
      signal.throwIfAborted();
      const { message } = await explainError(thrown, workspace, signal);
      notes.push(`"${project.name}" could not be run again. ${message}`);
    }
  }
  await forgetArrangements(workspace, copies);
  await services.jobs.forgetMessages();
  return workspace.write((catalog) => {
    const outputs = done.flatMap((project) =>
      outputIds(catalog, project.id).flatMap((one) => findDataset(catalog, one.id) ?? []),
    );
    for (const output of outputs) {
      forgetBefore(catalog, output.id, output.writeIndex);
      catalog.run('DELETE FROM refused_rows WHERE dataset_id = ?', output.id);
    }
    forgetPastRuns(catalog);
    const naming = namingAny(catalog, forgetValueNames(catalog, [id, ...outputs.map((output) => output.id)]));
    const rewritten = outputs.map((output) => output.id);
    const holders = copies.filter((copy) => !rewritten.includes(copy)).flatMap((copy) => keptName(catalog, copy) ?? []);
    const scripts = quotingScripts(catalog, [id, ...copies]);
    return [
      ...(done.length > 0
        ? [`Ran again, and erased the earlier runs of: ${listAll(done.map((one) => one.name))}.`]
        : []),
      ...notes,
      ...(holders.length > 0
        ? [
            `These may still hold its old values, so replace and erase them too, or remove them for good: ${listAll(holders)}.`,
          ]
        : []),
      ...(scripts.length > 0 ? [`The constants in these scripts may quote its values: ${listAll(scripts)}.`] : []),
      ...(naming.length > 0
        ? [`These scripts and rules name a column after an erased value: ${listAll(naming)}.`]
        : []),
    ];
  }, signal);
}

const listAll = (names: readonly string[]): string => names.map((name) => listNames([name])).join(', ');

/** The datasets that were ever made from it, directly or not, each after what it was made from. */
function madeFrom(catalog: Catalog, dataset: number): number[] {
  const links = catalog
    .all<{ made: number; id: number }>(
      'SELECT DISTINCT dataset_id AS made, lineage_id AS id FROM writes WHERE id IS NOT NULL',
    )
    .flatMap(({ made, id }) => catalog.document<Lineage>(id).datasets.map((read) => ({ made, read })));
  const [seen, order] = [new Set<number>(), [] as number[]];
  const visit = (id: number): void => {
    if (seen.has(id)) return;
    seen.add(id);
    for (const { made, read } of links) if (read === id) visit(made);
    order.unshift(id);
  };
  visit(dataset);
  return order.slice(1);
}

/** Undefined once its rows have left the disk. */
function keptName(catalog: Catalog, id: number): string | undefined {
  const isKept = listDeleted(catalog).some((item) => item.kind === 'dataset' && item.id === id);
  return (isKept ? findDeletedDataset(catalog, id) : findDataset(catalog, id))?.name;
}

function savedScripts(catalog: Catalog): Scripted[] {
  return [
    ...listProjects(catalog).map((one) => scriptedProject(catalog, one)),
    ...listPipelines(catalog).map((one) => scriptedPipeline(catalog, one)),
    ...listQueries(catalog).map(scriptedQuery),
  ];
}

function quotingScripts(catalog: Catalog, datasets: readonly number[]): string[] {
  const attributes = new Set(datasets.flatMap((id) => [-id, ...levelsOf(catalog).attributesOf(id)]));
  return savedScripts(catalog).flatMap((saved) => (quotesValuesOf(catalog, saved, attributes) ? saved.name : []));
}

/** The scripts and rules that name one of these attributes, as it was called. */
function namingAny(catalog: Catalog, attributes: readonly Named[]): string[] {
  const [ids, names] = [new Set(attributes.map(({ id }) => id)), new Set(attributes.map(({ name }) => name))];
  const isNamed = ({ kind, text }: Token): boolean =>
    kind === 'word' ? names.has(text) : kind === 'quoted-name' && names.has(unquote(text));
  return [
    ...savedScripts(catalog).filter(({ texts }) => texts.some((text) => tokenize(text).some(isNamed))),
    ...listRules(catalog).filter(({ stored }) => stored.attributes?.some(([, id]) => ids.has(id))),
  ].map(({ name }) => name);
}

/** A run keeps its scripts so that its rows can be traced. Those of runs that can no longer be read are not needed. */
function forgetPastRuns(catalog: Catalog): void {
  const definitions = (): number[] =>
    catalog
      .all<{ id: number }>('SELECT DISTINCT inputs_id AS id FROM writes WHERE id IS NOT NULL')
      .flatMap(({ id }) => {
        const inputs = catalog.document<RunInputs>(id);
        return inputs.kind === 'script' ? [id, inputs.definition] : [id];
      });
  const before = definitions();
  catalog.run(
    `UPDATE writes SET inputs_id = NULL WHERE inputs_id IS NOT NULL AND (
       write_index < (SELECT readable_from FROM datasets WHERE id = dataset_id)
       OR dataset_id IN (SELECT id FROM datasets WHERE deleted_at IS NOT NULL EXCEPT SELECT item_id FROM recently_deleted WHERE kind = 'dataset'))`,
  );
  const kept = new Set(definitions());
  for (const id of before) if (!kept.has(id)) catalog.deleteDocument(id);
}

/** A column that a PIVOT named after a value keeps its row in the catalog when the value has gone, but not its name. Returns those. */
function forgetValueNames(catalog: Catalog, datasets: readonly number[]): Named[] {
  const gone = catalog.all<Named>(
    `SELECT id, name FROM attributes
     WHERE named_by_value AND NOT present AND dataset_id IN (SELECT value FROM json_each(?))`,
    JSON.stringify(datasets),
  );
  // A unified attribute that only such columns filled has its name from them.
  const unified = catalog.all<{ id: number; name: string; project: number }>(
    `SELECT u.id, u.name, u.project_id AS project FROM unified_attributes u JOIN mappings ON unified_id = u.id JOIN attributes a ON a.id = attribute_id
     GROUP BY u.id HAVING min(a.id IN (SELECT value FROM json_each(?)) AND a.name = u.name)`,
    JSON.stringify(gone.map(({ id }) => id)),
  );
  if (gone.length === 0) return [];
  for (const { id, name } of gone) {
    catalog.run('UPDATE attributes SET name = ? WHERE id = ?', `erased_${id}`, id);
    // A saved export keeps each column's name beside its ID.
    const column = (one: string): string => `"name":${JSON.stringify(one)},"attribute":${id}`;
    catalog.run('UPDATE dataflows SET definition = replace(definition, ?, ?)', column(name), column(`erased_${id}`));
  }
  for (const { id, name, project } of unified) {
    catalog.run('UPDATE unified_attributes SET name = ? WHERE id = ?', `erased_${id}`, id);
    const [before, after] = [name, `erased_${id}`].map((one) => `"name":${JSON.stringify(one)},"rule"`);
    catalog.run(
      'UPDATE projects SET run_basis = replace(run_basis, ?, ?) WHERE id = ?',
      before ?? '',
      after ?? '',
      project,
    );
  }
  // Schemas and the definitions of runs hold each as an object with its ID and name.
  const renamed = new Set([...gone, ...unified].map(({ id, name }) => `${id} ${name}`));
  catalog.reviseDocuments((_, value) => {
    const { id, name } = (value ?? {}) as { id?: number; name?: string };
    return renamed.has(`${id} ${name}`) ? { ...(value as object), name: `erased_${id}` } : value;
  });
  return gone;
}
