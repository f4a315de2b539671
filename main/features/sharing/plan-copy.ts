import { describeSource, isCleared } from '#shared/features/privacy.ts';
import type { SharedColumn, SharingChoices, SharingPlan } from '#shared/features/sharing.ts';
import { scriptName } from '#shared/language/tokens.ts';
import { textOf } from '#shared/text-of.ts';
import { cellName, merge, selectFrom } from '#main/engine/part.ts';
import { sourceName } from '#main/privacy/explain.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { openView } from '#main/query/checked-view.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { requireAttribute, requireDataset } from '#main/store/catalog/datasets.ts';
import { countingScript, indirectNames, selection, type Copy } from './copy-script.ts';
import { proposeColumns } from './propose.ts';

export function copyOf(choices: SharingChoices, columns: readonly SharedColumn[]): Copy {
  return { ...choices, columns: columns.filter(({ treatment }) => treatment !== 'drop') };
}

export async function planCopy(choices: SharingChoices, reader: Reader): Promise<SharingPlan> {
  const columns = await proposeColumns(choices, reader);
  const copy = copyOf(choices, columns);
  const use = `USE ${scriptName(choices.dataset)};`;
  const [examples, counts, facts] = await Promise.all([
    copy.columns.length > 0 ? onlyRow(`${use} LIMIT 1; ${selection(copy)}`, reader) : [],
    indirectNames(copy).length > 0 ? onlyRow(`${use} ${countingScript(copy)}`, reader) : null,
    reader.workspace.read((catalog) => ({
      rowCount: requireDataset(catalog, choices.dataset).rowCount,
      cautions: cautionsOf(catalog, choices, copy),
    })),
  ]);
  return {
    ...facts,
    columns: columns.map((column) => ({ ...column, example: examples[copy.columns.indexOf(column)] ?? null })),
    groups: counts && { unique: Number(counts[0] ?? 0), underK: Number(counts[1] ?? 0) },
  };
}

async function onlyRow(script: string, reader: Reader): Promise<(string | null)[]> {
  const checked = await openView({ source: { kind: 'script', script } }, reader);
  const columns = [...checked.table.columns.values()];
  const texts = columns.map(({ id, type }) => textOf(cellName(id), type));
  const query = selectFrom(merge(await checked.emit(columns, 'unordered')), texts);
  const [row = []] = await reader.results.remember(query.text, query, reader.signal);
  return row.map((value) => (typeof value === 'string' ? value : null));
}

export function cautionsOf(catalog: Catalog, { dataset: name, level }: SharingChoices, { columns }: Copy): string[] {
  const [dataset, levels] = [requireDataset(catalog, name), levelsOf(catalog)];
  const floor = levels.floorOf(dataset.id);
  const decider = describeSource(sourceName(catalog, floor.from?.source ?? 0));
  const writers = columns.flatMap(({ attribute, treatment }) => {
    const write = treatment === 'pseudonym' ? levels.unclearedWriteOf(requireAttribute(dataset, attribute).id) : 0;
    const query = 'SELECT name FROM writes JOIN users ON users.id = user_id WHERE write_index = ?';
    return catalog.first<{ name: string }>(query, write)?.name ?? [];
  });
  const guessable = Array.from(
    new Set(writers),
    (writer) =>
      `${writer}, who may not compute pseudonyms, has written to these rows, and would be shown the pseudonym of any guess put there.`,
  );
  const telling = `The rows of "${name}", or their order, depend on ${decider}, which is ${floor.level}. Being in the copy may say something about it.`;
  return [...(isCleared(level, floor.level) ? [] : [telling]), ...guessable];
}
