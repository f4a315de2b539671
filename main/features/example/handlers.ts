import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { importFiles } from '#main/features/uploads/import-files.ts';
import { unpackedPath } from '#main/system/install-paths.ts';
import { createProject } from '#main/features/projects/definition.ts';
import { mapAttributes } from '#main/store/catalog/mappings.ts';
import type { HandlersOf } from '#main/features/services.ts';
import { sourceFilesOf } from '#main/store/tables/writes.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findDataset, requireDataset } from '#main/store/catalog/datasets.ts';
import { findProject } from '#main/store/catalog/projects.ts';
import { listProperties, setProperty } from '#main/store/catalog/properties.ts';

const uriOf = (file: string): string => `example:///${file}`;

const keyValues = z.record(z.string(), z.string());

const manifest = z.object({
  datasets: z.array(z.object({ file: z.string(), properties: keyValues, privacy: keyValues, mappings: keyValues })),
  projects: z
    .tuple([z.object({ name: z.string(), script: z.string() })])
    .rest(z.object({ name: z.string(), script: z.string() })),
});

/** Also true for one that an earlier, interrupted attempt imported. */
function needsProperties(catalog: Catalog, file: string): boolean {
  const { id, writeIndex } = requireDataset(catalog, file);
  const [source] = sourceFilesOf(catalog, id, 1);
  return source?.uri === uriOf(file) && source.writeIndex === writeIndex && listProperties(catalog, id).length === 0;
}

export const exampleHandlers: HandlersOf<'example'> = {
  'example.open': async (_, call) => {
    const { workspace } = call;
    const folder = unpackedPath('examples');
    const read = (file: string): Promise<string> => readFile(join(folder, file), 'utf8');
    const { datasets, projects } = manifest.parse(JSON.parse(await read('example.json')));
    const scripts = await Promise.all(projects.map(({ script }) => read(script)));

    const missing = await workspace.read((catalog) =>
      datasets.filter(({ file }) => findDataset(catalog, file) === undefined),
    );
    if (missing.length > 0) {
      const files = missing.map(({ file }) => ({ file: { path: join(folder, file), uri: uriOf(file) } }));
      await call.jobs.run('import', 'Import the example', call, async (job) => {
        const imported = await importFiles({ files }, call, job);
        return { result: null, rowCount: imported.reduce((sum, { rowCount }) => sum + rowCount, 0) };
      });
    }

    await workspace.write((catalog) => {
      for (const { file: dataset, properties, privacy } of datasets.filter(({ file }) =>
        needsProperties(catalog, file),
      )) {
        for (const [key, value] of Object.entries(properties))
          setProperty(catalog, { dataset, attribute: null, key, value });
        for (const [attribute, value] of Object.entries(privacy))
          setProperty(catalog, { dataset, attribute, key: 'privacy', value });
      }
      projects.forEach(({ name }, index) => {
        if (findProject(catalog, name) !== undefined) return;
        const project = createProject(
          catalog,
          name,
          'schema-mapping',
          datasets.map(({ file }) => file),
          scripts[index],
        );
        const choices = datasets.flatMap(({ file: dataset, mappings }) =>
          Object.entries(mappings).map(([attribute, unified]) => ({ dataset, attribute, unified })),
        );
        mapAttributes(catalog, project, choices);
      });
    });
    return { project: projects[0].name };
  },
};
