import { parse } from 'node:path';
import type { Command } from 'commander';
import { UserError } from '#shared/errors.ts';
import { countOf } from '#shared/names.ts';
import { describeChanges, type ComponentPreview } from '#shared/features/read-components.ts';
import { jsonOption, parsePath, type ListingOptions } from '../arguments.ts';
import { tell } from '../diagnostics.ts';
import { readScript } from '../script-file.ts';
import type { Session } from '../session.ts';
import { formatSample, formatTable } from '../table.ts';
import { printable } from '../text.ts';
import { addUndelete } from '../undelete.ts';

export function addReadCommands(program: Command, session: Session): void {
  const connection = program.command('connection').description('name the folders that read components read');
  connection
    .command('add')
    .description('name a folder')
    .argument('<name>')
    .requiredOption('--root <dir>', 'the folder', parsePath)
    .option('--uri-prefix <uri>', 'what stands for the folder in source URIs, such as gs://bucket/')
    .option('--replace', 'point a connection that exists at this folder')
    .action(async (name: string, { replace, ...place }: { root: string; uriPrefix?: string; replace?: boolean }) => {
      await session.call('connection.add', { connection: { name, ...place }, replace });
    });
  connection
    .command('list')
    .description('list the connections')
    .addOption(jsonOption())
    .action(async (options: ListingOptions) => {
      await session.output.listing(options, await session.call('connection.list', {}), (all) =>
        formatTable(
          ['name', 'folder', 'URI prefix', 'used by'],
          all.map(({ name, root, uriPrefix = '', usedBy }) => [name, root, uriPrefix, usedBy.join(', ')]),
        ),
      );
    });
  connection
    .command('remove')
    .description('forget a connection; its folder stays')
    .argument('<name>')
    .action(async (name: string) => {
      await session.call('connection.remove', { connection: name });
    });

  const refresh = async (component: string, options: ListingOptions, yaml?: string): Promise<void> => {
    const result = await session.runJob('component.run', { component, yaml });
    const { dataset, rowCount, attributeCount, files, notes } = result;
    for (const note of notes) tell('note', `${dataset}: ${note}`);
    const size = `${countOf(rowCount, 'row')}, ${countOf(attributeCount, 'attribute')}`;
    await session.output.listing(options, result, () => `${printable(dataset)}: ${size} (${describeChanges(files)})\n`);
  };
  program
    .command('read')
    .description('save and run a read component; run again, it refreshes its dataset')
    .argument('<file>', "the component's YAML", parsePath)
    .option('--name <name>', "the component and its dataset (default: the file's name without its extension)")
    .option('--preview', 'show what would be read, and save nothing')
    .addOption(jsonOption())
    .action(
      async (path: string, { name, preview, ...options }: ListingOptions & { name?: string; preview?: boolean }) => {
        const yaml = await readScript(path, session.signal, 'component');
        if (!preview) return refresh(name ?? parse(path).name, options, yaml);
        const found = await session.call('component.preview', { yaml });
        if (found.failure) throw new UserError(found.failure.code, found.failure.message, found.failure);
        return session.output.listing(options, found, formatPreview);
      },
    );

  const component = program.command('component').description('work with saved read components');
  component
    .command('list')
    .description('list the read components')
    .addOption(jsonOption())
    .action(async (options: ListingOptions) => {
      await session.output.listing(options, await session.call('component.list', {}), (all) =>
        formatTable(
          ['name', 'connection', 'dataset', 'last change'],
          all.map((one) => [one.name, one.connection, one.dataset ?? '', one.lastRunAt ?? '']),
        ),
      );
    });
  component
    .command('refresh')
    .description('run a read component as it was saved')
    .argument('<name>')
    .addOption(jsonOption())
    .action((name: string, options: ListingOptions) => refresh(name, options));
  component
    .command('delete')
    .description('delete a read component; its dataset stays')
    .argument('<name>')
    .action(async (name: string) => {
      const { id } = await session.call('component.delete', { component: name });
      tell('note', `To undo this, run: colophon component undelete ${id}`);
    });
  addUndelete(component, session, 'dataflow.undelete', 'read component');
}

function formatPreview(preview: ComponentPreview): string {
  return `${countOf(preview.fileCount, 'file')}\n${formatSample(preview)}`;
}
