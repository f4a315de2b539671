import { join } from 'node:path';
import { types } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import { countOf, listNames } from '#shared/names.ts';
import { sql, sqlList, type Sql } from '#shared/sql.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import type { RowAttribute } from '#main/features/stages/gated-rows.ts';
import type { StageResult, StageRun } from '#main/features/stages/stage.ts';
import { unifiedPlus } from '#main/features/stages/write-output.ts';
import { formerSources, labelSources } from './label-sources.ts';
import { FILES, labelledRows, loadLabels, valueText, type Labels } from './labels.ts';
import { runModel } from './run-model.ts';
import type { CategorizationSummary } from './stage.ts';

const GOOD_EXAMPLES = 5;
const MODEL_SPAN = [0.05, 0.9] as const;
const HOW_TO_LABEL =
  'Label rows on the Review tab or with "colophon categories label", or choose a label attribute (--label-attribute of "categories set").';

// No message here quotes a label: they go into the job log, and labels have privacy levels.

export async function runCategorization(run: StageRun): Promise<StageResult> {
  const { project, settings, unified, workspace, engine, signal, folder, report } = run;
  const labelAttribute = unified.attributes.find(({ name }) => name === settings.labelAttribute);
  if (settings.labelAttribute !== null && labelAttribute === undefined)
    throw new UserError(
      'refused',
      `The unified dataset does not have the label attribute "${settings.labelAttribute}".`,
    );
  const usable = run.usable.filter(({ id }) => id !== labelAttribute?.id);
  if (usable.length === 0)
    throw new UserError('refused', 'There is nothing to learn from: every attribute is ignored or holds the labels.');

  report({ stage: 'Reading labels', fraction: 0 });
  const labels = await loadLabels({ project: project.id, unified, labelAttribute }, run);
  // This comes after the labels, so that it covers all that they hold.
  const { current, former } = await workspace.readLatest((catalog) => ({
    current: labelSources(catalog, project.id),
    former: formerSources(catalog, run.actor, project.id),
  }));
  const keep = async (name: string, query: Sql): Promise<Readonly<{ path: string; rowCount: number }>> => {
    const path = join(folder, `${name}.parquet`);
    return { path, rowCount: await writeParquet(engine, query, path, { signal }) };
  };
  const states = parquetScan(
    (await keep('states', sql`SELECT row, id, hand, verified FROM (${labelledRows(unified, labelAttribute, labels)})`))
      .path,
  );
  const rows = sql`FROM (${unified.query}) JOIN ${states} USING (row)`;

  const counted = (await engine.rows(
    sql`SELECT verified, count(*), count(hand) FROM ${states} WHERE verified IS NOT NULL GROUP BY verified ORDER BY verified`,
    { signal },
  )) as [category: string, rows: string, byHand: string][];
  const exampleCount = counted.reduce((sum, [, count]) => sum + Number(count), 0);
  const unusedNote = describeUnused(labels);
  if (counted.length < 2) {
    const have =
      exampleCount === 0
        ? 'no row has a label'
        : `the ${countOf(exampleCount, 'label')} ${exampleCount === 1 ? 'is' : 'are all'} in one`;
    const message = `Learning needs labelled rows in at least 2 categories, best ${GOOD_EXAMPLES} or more in each, but ${have}.`;
    throw new UserError('refused', message, { hint: unusedNote ?? HOW_TO_LABEL });
  }

  const shared = await sharedAttributes(usable, rows, run);
  const attributes = shared.length > 0 ? shared : usable;
  const recordCount = counted.reduce(
    (left, [, count, byHand]) => left - Number(count) + Number(byHand),
    unified.dataset.rowCount,
  );
  const categories = counted.map(([category]) => category);
  const model = await runModel({ rows, attributes, categories, exampleCount, recordCount }, run, MODEL_SPAN);

  const onProgress = (fraction: number): void =>
    report({ stage: 'Writing categories', fraction: MODEL_SPAN[1] + fraction * (1 - MODEL_SPAN[1]) });
  onProgress(0);
  const guesses = await keep(FILES.guesses, sql`SELECT id, g.* FROM (${model.guesses}) g JOIN ${states} USING (row)`);
  const computed = {
    query: sql`SELECT row, coalesce(verified, guess_1) AS predicted_category, if(verified IS NULL, chance_1, 1) AS confidence
      FROM ${states} s LEFT JOIN ${parquetScan(guesses.path)} g USING (row)`,
    columns: [
      { name: 'predicted_category', type: types.string },
      { name: 'confidence', type: types.double },
    ],
    from: [...usable, ...(labelAttribute ? [labelAttribute] : []), ...former.map((id) => ({ id }))],
  };
  const orphans = await engine.count(sql`SELECT count(*) FROM ${labels.hand} h ANTI JOIN ${states} s USING (id)`, {
    signal,
  });
  const few = counted.filter(([, count]) => Number(count) < GOOD_EXAMPLES).length;
  const oneSided = usable.filter((attribute) => !attributes.includes(attribute)).map(({ name }) => name);
  const summary: CategorizationSummary = {
    learntFrom: model.learntFrom.map(({ name }) => name),
    labelSources: current,
  };
  return {
    outputs: [await unifiedPlus(run, 'categories', computed, onProgress)],
    files: { [FILES.guesses]: guesses, [FILES.validation]: await keep(FILES.validation, model.validation) },
    summary,
    warnings: [
      unusedNote,
      2 * few > counted.length &&
        `${few} of the ${counted.length} labelled categories have fewer than ${GOOD_EXAMPLES} examples. Label more rows for better predictions.`,
      shared.length === 0 &&
        'No attribute has values both in rows with a label and in rows without, so the predictions are only the most common category. Check the schema mapping.',
      oneSided.length > 0 &&
        `Left out ${listNames(oneSided)}, which only rows with a label, or only rows without, have values in.`,
      orphans > 0 &&
        `${countOf(orphans, 'hand label')} had a tamr_id that no row has any more. Give the inputs a key, so that rows keep theirs when they are replaced.`,
      model.exampleCount < exampleCount &&
        `Learnt from a sample of ${model.exampleCount.toLocaleString('en')} of the ${countOf(exampleCount, 'label')}.`,
    ].filter((warning) => typeof warning === 'string'),
  };
}

/** An attribute that only labelled rows have, such as the category's code, would be learnt in place of those that can predict. */
async function sharedAttributes(
  usable: readonly RowAttribute[],
  rows: Sql,
  { engine, signal }: StageRun,
): Promise<RowAttribute[]> {
  const filled = usable.map((attribute) => sql`coalesce(bool_or(trim(${valueText(attribute)}) <> ''), false)`);
  const sides = await engine.rows(sql`SELECT ${sqlList(filled)} FROM (${rows}) GROUP BY verified IS NULL`, { signal });
  return usable.filter((_, at) => sides.every((side) => side[at] === sides[0]?.[at]));
}

function describeUnused({ unused }: Labels): string | undefined {
  if (unused.length === 0) return undefined;
  const rows = unused.reduce((sum, { rowCount }) => sum + rowCount, 0);
  return `The labels of ${countOf(rows, 'row')} were not used, as they name no category of the taxonomy, or several. The Categories tab and "colophon taxonomy show" list them.`;
}
