import type { Input } from '#shared/commands.ts';
import { UserError } from '#shared/errors.ts';
import { isStricter, PRIVACY_KEY } from '#shared/features/privacy.ts';
import type { ProjectRun } from '#shared/features/projects.ts';
import { copyName, DEFAULT_K, MAX_REASON_LENGTH, type SharedColumn, type Treatment } from '#shared/features/sharing.ts';
import { transact, type Change, type Transaction } from '#main/commit/transaction.ts';
import type { RunningJob } from '#main/features/jobs/jobs.ts';
import { createProject } from '#main/features/projects/definition.ts';
import { prepareOutput } from '#main/features/projects/run/run-unified.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import { recordLowering } from '#main/privacy/lower-level.ts';
import { noteSourcesMet, scriptedProject } from '#main/privacy/private-scripts.ts';
import { checkWith, type Reader } from '#main/query/checked-source.ts';
import { arrange } from '#main/query/checked-view.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { checkAgainst } from '#main/store/catalog/check-source.ts';
import { freeDatasetName, listDatasets, requireAttribute, requireDataset } from '#main/store/catalog/datasets.ts';
import { outputName } from '#main/store/catalog/project-outputs.ts';
import { requireProject, unifiedAttributes } from '#main/store/catalog/projects.ts';
import { setProperty } from '#main/store/catalog/properties.ts';
import { targetsOf } from '#main/store/catalog/unified-attributes.ts';
import { copyScript, indirectNames, suppresses, type Copy } from './copy-script.ts';
import { cautionsOf, copyOf } from './plan-copy.ts';
import { proposeColumns } from './propose.ts';

type Request = Input<'share.create'>;
type Made = Omit<ProjectRun, 'outputs'>;

/** The project, its first run and its lowerings are one write, so that nobody can change the script before it is approved. */
export function makeCopy(request: Request, reader: Reader, job: RunningJob): Promise<Made> {
  return transact(reader, { author: job.author }, (transaction) => prepareCopy(request, transaction, job));
}

async function prepareCopy(request: Request, reader: Reader & Transaction, job: RunningJob): Promise<Change<Made>> {
  const { dataset, level, name = copyName(dataset, level) } = request;
  if ((request.reason?.length ?? 0) > MAX_REASON_LENGTH)
    throw new UserError('refused', `The reason can have at most ${MAX_REASON_LENGTH} characters.`);
  const chosen = copyOf(request, await proposeColumns(request, reader));
  if (chosen.columns.length === 0) throw new UserError('refused', 'Every column would be dropped.');

  const define = (catalog: Catalog): Readonly<{ id: number; script: string; copy: Copy }> => {
    const [caution] = request.acceptCautions ? [] : cautionsOf(catalog, request, chosen);
    if (caution) throw new UserError('refused', caution, { hint: 'To make the copy anyway, accept this (--yes).' });
    const project = createProject(catalog, name, 'schema-mapping', [dataset]);
    // A name that is taken is refused now, and not after the work.
    freeDatasetName(catalog, outputName(project.name, 'unified_dataset'));
    const [source, targets] = [requireDataset(catalog, dataset), targetsOf(unifiedAttributes(catalog, project.id))];
    const unified = (attribute: string): string => targets.get(requireAttribute(source, attribute).id) ?? attribute;
    const copy = {
      ...chosen,
      person: chosen.person && unified(chosen.person),
      columns: chosen.columns.map((column) => ({ ...column, attribute: unified(column.attribute) })),
    };
    const script = copyScript(copy);
    catalog.run('UPDATE projects SET script = ? WHERE id = ?', script, project.id);
    return { id: project.id, script, copy };
  };

  const datasets = await reader.workspace.read(listDatasets);
  const checked = await checkWith(reader, (catalog, schemas) => ({
    script: catalog.dryRun(() =>
      checkAgainst(catalog, { kind: 'script', script: define(catalog).script, project: name }, schemas),
    ),
    datasets: [requireDataset(catalog, dataset)],
  }));
  const view = arrange(checked, { source: { kind: 'script', script: checked.context.source, project: name } }, reader);
  const earlier = { segments: new Map(), passedChecks: new Set<string>() };
  const commitRun = await prepareOutput(view, { datasets, earlier }, reader, job);

  return (commit) => {
    const { catalog } = commit;
    const { id, copy } = define(catalog);
    // The rows' IDs were made with the salt of the dry run.
    catalog.run('UPDATE projects SET salt = ? WHERE id = ?', checked.context.project?.salt ?? '', id);
    const run = commitRun(commit, id);
    if (run.rowCount === 0 && requireDataset(catalog, dataset).rowCount > 0) {
      throw new UserError(
        'refused',
        `Every row is in a group under ${copy.k ?? DEFAULT_K}, so the copy would be empty.`,
        {
          hint: 'Generalise or drop an indirect identifier.',
        },
      );
    }
    noteSourcesMet(catalog, scriptedProject(catalog, requireProject(catalog, name)), reader.actor);
    const stricter = requireDataset(catalog, run.dataset).attributes.filter((attribute) =>
      isStricter(levelsOf(catalog).of(attribute.id).level, level),
    );
    for (const { name: attribute } of stricter) {
      const tag = { dataset: run.dataset, attribute, key: PRIVACY_KEY, value: level };
      recordLowering(catalog, reader.actor, tag, reasonFor(attribute, copy, request.reason));
      setProperty(catalog, tag);
    }
    return run;
  };
}

const reasons: Readonly<Record<Treatment, (column: SharedColumn) => string>> = {
  keep: () => 'Kept as it is',
  drop: () => 'Dropped',
  pseudonym: () => 'Pseudonymised',
  mask: () => 'Masked',
  year: () => 'Generalised to its year',
  month: () => 'Generalised to its month',
  district: () => 'Generalised to its district',
  band: ({ width }) => `Generalised to the lower edge of a band of ${width}`,
};

function reasonFor(attribute: string, copy: Copy, own: string | undefined): string {
  const column = copy.columns.find((one) => one.attribute === attribute);
  const isCounted = suppresses(copy) && indirectNames(copy).includes(attribute);
  const groups = isCounted ? `, in groups of at least ${copy.k ?? DEFAULT_K}` : '';
  const what = column ? `${reasons[column.treatment](column)}${groups}` : 'Made anew';
  return `${what}, for a shareable copy${own?.trim() ? `: ${own.trim()}` : ''}`;
}
