import type { App } from '#main/app.ts';

/** The account that made the stored workspace, and is its admin. */
export const ADMIN = 'admin';

const ROW_METADATA = [
  '_internal_id',
  '_date_created',
  '_date_modified',
  '_user_id',
  '_job_id',
  '_write_index',
  '_dataflow_id',
  '_uploader_id',
  '_raw_source_json',
  '_source_uri',
  '_source_row',
  '_ingested_at',
];

/** As JSON Lines, so that every digit is compared. */
async function linesOf(app: App, source, columns?: string[]) {
  const chunks = [];
  await app.call(
    'rows.print',
    { view: { source, columns }, format: 'jsonl' },
    { onEvent: (bytes) => void chunks.push(bytes) },
  );
  return Buffer.concat(chunks).toString().split('\n').filter(Boolean);
}

export async function rowsOf(app: App, script: string) {
  return (await linesOf(app, { kind: 'script', script })).map((line) => JSON.parse(line));
}

async function inTurn(items, read) {
  const results = [];
  for (const item of items) results.push(await read(item));
  return results;
}

async function datasetContents(app: App, dataset: string) {
  const history = await app.call('history.list', { dataset });
  const stateAsOf = async ({ writeIndex }) => {
    const { attributes } = await app.call('dataset.describe', { dataset, writeIndex });
    const columns = [...attributes.map(({ name }) => name), ...ROW_METADATA];
    return { writeIndex, rows: await linesOf(app, { kind: 'dataset', dataset, writeIndex }, columns) };
  };
  const description = await app.call('dataset.describe', { dataset });
  const source = { kind: 'dataset', dataset } as const;
  return {
    description,
    history,
    sheets: await linesOf(app, source, ['_source_sheet']),
    arrangement: await app.call('arrangement.get', { grid: { dataset: description.summary.id } }),
    states: await inTurn(
      history.writes.filter(({ readable }) => readable),
      stateAsOf,
    ),
  };
}

async function projectContents(app: App, { id, name: project, kind }) {
  return {
    description: await app.call('project.describe', { project }),
    definition: await app.call('project.export', { project }),
    draft: await app.call('draft.get', { project }),
    arrangement: await app.call('arrangement.get', { grid: { project: id } }),
    ...(kind === 'mastering' && {
      overview: await app.call('mastering.overview', { project }),
      clusters: await app.call('mastering.clusters', { project }),
      pairs: await app.call('mastering.pairs', { project, cluster: 1 }),
      decisions: await app.call('mastering.decisions', { project }),
    }),
    ...(kind === 'categorization' && {
      taxonomy: await app.call('taxonomy.get', { project }),
      totals: await app.call('categories.totals', { project, total: 'amount' }),
      review: await app.call('categories.review', { project, limit: 50 }),
    }),
  };
}

const LISTS = [
  'property.list',
  'property.keys',
  'privacy.attributes',
  'user.list',
  'uploader.list',
  'pipeline.list',
  'connection.list',
  'component.list',
  'query.list',
  'rule.list',
  'export.list',
  'deleted.list',
  'lineage.graph',
  'audit.list',
  'job.list',
] as const;

/** All that the app can tell of a workspace, as it would be in a JSON file. */
export async function contentsOf(app: App) {
  // Reading the rows adds to the audit log, so the lists come first.
  const lists = Object.fromEntries(await inTurn(LISTS, async (name) => [name, await app.call(name, {})]));
  const contents = {
    datasets: await inTurn(await app.call('dataset.list', {}), ({ name }) => datasetContents(app, name)),
    projects: await inTurn(await app.call('project.list', {}), (project) => projectContents(app, project)),
    draft: await app.call('draft.get', { project: null }),
    undismissed: await app.call('project.suggestions', { project: 'never_run' }),
    lowering: await app.call('privacy.explain', {
      source: { kind: 'dataset', dataset: 'ages_unified_dataset' },
      column: 'birth_year',
    }),
    ...lists,
  };
  return JSON.parse(JSON.stringify(contents));
}
