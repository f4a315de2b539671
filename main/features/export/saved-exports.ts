import { stat } from 'node:fs/promises';
import { isAbsolute, resolve } from 'node:path';
import type { Input } from '#shared/commands.ts';
import { UserError } from '#shared/errors.ts';
import { checkFormat, formatOfPath, manifestPath, withDate } from '#shared/features/export.ts';
import type { ExportDefinition, ExportedFile, SavedExport } from '#shared/features/export.ts';
import { describeHighest, isCleared, isStricter, type ExportPlan } from '#shared/features/privacy.ts';
import { refuseWithheld } from '#shared/language/withheld.ts';
import type { RunningJob } from '#main/features/jobs/jobs.ts';
import type { Services } from '#main/features/services.ts';
import { aboveClearance, type Actor } from '#main/privacy/actor.ts';
import { auditWrite } from '#main/privacy/audit-log.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import type { Reader } from '#main/query/checked-source.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findDataset } from '#main/store/catalog/datasets.ts';
import { shownProperties } from '#main/store/tables/inherited-properties.ts';
import { isElsewhere, placeOf } from '#main/store/workspace/place.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';
import { digestOf } from '#main/system/digest.ts';
import { locateTarget } from './check-target.ts';
import { exportFile } from './export-file.ts';
import { datasetName, datasetOf, definitionOfExport, recordRun, requireExport } from './export-store.ts';
import { exportAt, requireWholeExport, storedExports, storeExport } from './export-store.ts';
import type { Basis, ExportSettings, Levels, StoredExport } from './export-store.ts';
import { openTables, planOf } from './write-rows.ts';

const HOW_TO_CONFIRM = 'To confirm it, a curator opens and saves it on the Exports page, or runs "exports confirm".';

/** Why its file is out of date. It has finished with the catalog by the time that it returns its promise. */
export async function savedExportChanges(catalog: Catalog, id: number): Promise<string[]> {
  const { settings, lastRun } = requireExport(catalog, id);
  if (lastRun === null) return ['It has not been written yet.'];
  const basis = basisOf(catalog, settings);
  const changes =
    basis.settings === lastRun.basis.settings
      ? settings.tables.flatMap(({ dataset }, index) => {
          const [name, now, then] = [datasetName(catalog, dataset), basis.tables[index], lastRun.basis.tables[index]];
          if (now?.writeIndex === 0) return `"${name}" has been deleted.`;
          if (now?.writeIndex !== then?.writeIndex) return `"${name}" has changed.`;
          if (now?.levels !== then?.levels) return `The privacy levels of "${name}" have changed.`;
          return now?.properties === then?.properties ? [] : `The properties of "${name}" have changed.`;
        })
      : ['Its settings have changed.'];
  const missing: string[] = [];
  const hasManifest = settings.options.manifest && basis.settings === lastRun.basis.settings;
  for (const path of [lastRun.path, ...(hasManifest ? [manifestPath(lastRun.path)] : [])]) {
    const file = await stat(path).catch(() => null);
    if (!file?.isFile()) missing.push(`The file ${path} is missing.`);
  }
  return [...new Set(changes), ...missing];
}

function basisOf(catalog: Catalog, settings: ExportSettings): Basis {
  const format = formatOfPath(settings.path);
  const tables = settings.tables.map((table) => {
    const { id = 0, attributes = [], writeIndex = 0 } = datasetOf(catalog, table.dataset) ?? {};
    const carried = shownProperties(catalog, id)
      .filter(({ key }) => format === 'parquet' || (format === 'xlsx' && key === 'unit'))
      .map(({ attribute, key, value }) => [attribute, key, value]);
    const levels = writeIndex === 0 ? [] : levelsOf(catalog).ofEach(id, attributes, writeIndex);
    return { writeIndex, levels: digestOf(levels), properties: digestOf(carried) };
  });
  return { settings: digestOf(settings), tables };
}

export async function describeSavedExports({
  workspace,
  actor,
}: Pick<Services, 'workspace' | 'actor'>): Promise<SavedExport[]> {
  const described = await workspace.read((catalog) =>
    storedExports(catalog).map(async (saved): Promise<SavedExport> => {
      const { id, agreed, lastRun } = saved;
      return {
        id,
        definition: exportAt(catalog, saved, actor.clearance),
        agreedLevel: agreed && describeHighest(agreed),
        unconfirmed: whyUnconfirmed(saved, workspace),
        lastRun: lastRun && { at: lastRun.at, path: lastRun.path, rowCount: lastRun.rowCount },
        changes: await savedExportChanges(catalog, id),
      };
    }),
  );
  return Promise.all(described);
}

/** Nothing is written to a place that only a definition file, or someone else's workspace, has named. */
function whyUnconfirmed(
  { name, settings: { path, options }, agreed }: StoredExport,
  { folder }: Workspace,
): string | null {
  if (agreed?.path !== path || agreed.dated !== (options.dated ?? false))
    return `"${name}" came from a definition file, and nobody has confirmed that it may write to ${path}.`;
  return isElsewhere(agreed.place, folder)
    ? `"${name}" was saved in another copy of this workspace, and nobody has confirmed that this one may write to ${path}.`
    : null;
}

/** Unclassified hides the tagged levels below it, so those are compared too. */
function refuseStricter(name: string, plan: Levels, agreed: Levels): void {
  if (!isStricter(plan.level, agreed.level) && !isStricter(plan.highestTagged, agreed.highestTagged)) return;
  throw new UserError(
    'refused',
    `"${name}" would now hold ${describeHighest(plan)} data, and was saved for ${describeHighest(agreed)}.`,
    { hint: `A privacy limit would withhold what is stricter. ${HOW_TO_CONFIRM}` },
  );
}

/** A file must not lose columns because of who happened to write it. */
function refuseUncleared({ name, limit }: ExportDefinition, { withheld }: ExportPlan, actor: Actor): void {
  const lacking = withheld.find(({ level }) => limit?.withhold !== 'columns' || isCleared(limit.level, level));
  if (lacking === undefined) return;
  throw new UserError('forbidden', aboveClearance(`"${name}" holds "${lacking.name}", which`, lacking.level, actor), {
    hint: `Give the export a privacy limit of ${actor.clearance}, or leave that column out.`,
  });
}

export async function saveExport(
  { definition: given, previousName, confirm = false }: Input<'export.save'>,
  reader: Reader,
): Promise<{ id: number }> {
  const { workspace, signal } = reader;
  if (!isAbsolute(given.path)) throw new UserError('refused', `"${given.path}" is not a file's full path.`);
  const definition = { ...given, path: resolve(given.path) };
  const { path, dated = false } = definition;
  checkFormat(definition);
  await locateTarget(dated ? withDate(path) : path, workspace);
  const previousOf = (catalog: Catalog): StoredExport | undefined => {
    const previous = previousName === undefined ? undefined : requireExport(catalog, previousName);
    if (previous) requireWholeExport(catalog, previous, reader.actor);
    refuseWithheld(JSON.stringify(definition.tables));
    return previous;
  };
  await workspace.read((catalog) => catalog.dryRun(() => storeExport(catalog, definition, previousOf(catalog), null)));
  const levels = await levelsToAgree(definition, reader);

  return workspace.write((catalog) => {
    const previous = previousOf(catalog);
    if (previous && !confirm) {
      const unconfirmed = whyUnconfirmed(previous, workspace);
      if (unconfirmed) throw new UserError('refused', unconfirmed, { hint: HOW_TO_CONFIRM });
      // To choose another limit is to agree to it.
      const hasNewLimit = definition.limit && definition.limit.level !== previous.settings.options.limit?.level;
      if (previous.agreed && !hasNewLimit) refuseStricter(previous.name, levels, previous.agreed);
    }
    const id = storeExport(catalog, definition, previous, { ...levels, path, dated, place: placeOf(workspace.folder) });
    const summary = `Saved the export "${definition.name}" to ${path}, up to ${describeHighest(levels)}`;
    auditWrite(catalog, { kind: 'export', summary });
    return { id };
  }, signal);
}

/** Its privacy limit, or without one the levels that it holds today. */
async function levelsToAgree(definition: ExportDefinition, reader: Reader): Promise<Levels> {
  const { tables, limit } = definition;
  const missing = await reader.workspace.read((catalog) =>
    tables.filter(({ source }) => source.kind === 'dataset' && findDataset(catalog, source.dataset) === undefined),
  );
  if (missing.length > 0 && limit === undefined) {
    throw new UserError(
      'refused',
      `The privacy level of "${definition.name}" is not known until its project has run.`,
      {
        hint: 'Run the project first, or give the export a privacy limit.',
      },
    );
  }
  const existing = tables.filter((table) => !missing.includes(table));
  const plan = planOf(await openTables(existing, reader, limit));
  refuseUncleared(definition, plan, reader.actor);
  return { level: limit?.level ?? plan.level, highestTagged: limit?.level ?? plan.highestTagged };
}

/** Writes its file with the rights of `services.actor`, and records what it was made from. */
export async function runSavedExport(id: number, services: Services, job: RunningJob): Promise<ExportedFile> {
  const { workspace, actor } = services;
  // Of two runs at once, the one with older rows must not finish last.
  await using _lock = await workspace.lock([`export-${id}`], job.signal);
  // The basis is taken before the rows are read, so that a write during the run leaves the file out of date.
  const { saved, definition, basis } = await workspace.readLatest((catalog) => {
    const found = requireExport(catalog, id);
    requireWholeExport(catalog, found, actor, 'run');
    return { saved: found, definition: definitionOfExport(catalog, found), basis: basisOf(catalog, found.settings) };
  });
  const { name, agreed } = saved;
  const unconfirmed = whyUnconfirmed(saved, workspace);
  if (unconfirmed !== null || agreed === null)
    throw new UserError('refused', unconfirmed ?? '', { hint: HOW_TO_CONFIRM });

  const result = await exportFile(definition, services, job, {
    describeFile: (path) => `${path} (the saved export "${name}")`,
    checkPlan(plan) {
      refuseUncleared(definition, plan, actor);
      refuseStricter(name, plan, agreed);
    },
  });
  // The file is in place, so it is too late to cancel.
  const run = { at: new Date().toISOString(), path: result.path, rowCount: result.rowCount, basis };
  await workspace.write((catalog) => recordRun(catalog, id, run));
  return result;
}
