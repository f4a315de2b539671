import { UserError } from '#shared/errors.ts';
import { MAX_CATEGORIES, type Category } from '#shared/features/categorization.ts';
import type { ProjectKind } from '#shared/features/project-kinds.ts';
import { FILES, readTaxonomyFile } from '#main/features/categorization/labels.ts';
import { openProject } from '#main/features/categorization/open-project.ts';
import { Taxonomy } from '#main/features/categorization/taxonomy/taxonomy.ts';
import { scanProjectFile } from '#main/features/stages/project-files.ts';
import type { YamlValue } from '#main/features/yaml-value.ts';
import type { Reader } from '#main/query/checked-source.ts';
import type { Project } from '#main/store/catalog/projects.ts';

const FROM_LABELS = 'from-labels';

/** Null when the categories come from the labels. Undefined when the file does not say, or the reader may not know. */
export type TaxonomyEntry = readonly Category[] | null | undefined;

/** A bare path is short for `path:`. */
export function readTaxonomyEntry(entry: YamlValue | undefined, kind: ProjectKind): TaxonomyEntry {
  if (entry === undefined) return undefined;
  if (kind !== 'categorization') throw entry.error('Only a categorization project has a taxonomy.');
  const listed = entry.items(MAX_CATEGORIES).map((item) => {
    const own = item.isMap ? item.fields('path', 'formerly') : { path: item };
    return { path: own.path?.text() ?? item.missing('path'), formerPaths: own.formerly?.texts() ?? [] };
  });
  if (listed.length === 1 && listed[0]!.path === FROM_LABELS) return null;
  try {
    const { categories } = new Taxonomy(listed);
    if (categories.length > 0) return categories;
  } catch (error) {
    throw error instanceof UserError ? entry.error(error.message) : error;
  }
  throw entry.error(`A taxonomy is a list of categories, or "${FROM_LABELS}".`);
}

export function writeTaxonomyEntry(entry: TaxonomyEntry): unknown {
  if (entry === null) return FROM_LABELS;
  return entry?.map(({ path, formerPaths }) => (formerPaths.length > 0 ? { path, formerly: formerPaths } : path));
}

/** Category names can be values of the data, so they are left out for a reader who may not see those. */
export async function taxonomyEntryOf({ id, name, kind }: Project, reader: Reader): Promise<TaxonomyEntry> {
  if (kind !== 'categorization') return undefined;
  const file = await scanProjectFile(reader.workspace, id, FILES.taxonomy);
  if (file === null) return null;
  try {
    await openProject(name, reader);
  } catch (error) {
    if (error instanceof UserError && error.failure.code === 'forbidden') return undefined;
    throw error;
  }
  return (await readTaxonomyFile(file, reader)).categories;
}
