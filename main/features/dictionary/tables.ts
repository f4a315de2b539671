import { types, type DataType } from '#shared/data-type.ts';
import type { KeyAndValue } from '#shared/features/property-keys.ts';
import { listedRows, type ListedColumn } from '#main/features/export/listed-rows.ts';
import type { AttributeEntry, DatasetEntry, Dictionary } from './describe-datasets.ts';

/** A sheet's cell holds 32,767 characters. */
const MAX_TEXT_LENGTH = 32_000;
const TIME: DataType = { kind: 'timestamp', instant: false };

type Table = ReturnType<typeof listedRows>;
type Cell<Item> = (item: Item) => string;

/** Each column by its name: text, or a type with the text of its values. */
function table<Item>(
  items: readonly Item[],
  columns: Readonly<Record<string, Cell<Item> | readonly [DataType, Cell<Item>]>>,
): Table {
  const listed = Object.entries(columns).map(([name, column]): ListedColumn<Item> => {
    const [type, cell] = typeof column === 'function' ? [types.string, column] : column;
    return { name, type, text: (item) => shortened(cell(item)) };
  });
  return listedRows(items, listed);
}

function shortened(text: string): string {
  return text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH).replace(/\p{Cs}$/u, '')}…` : text;
}

const pairs = (properties: readonly KeyAndValue[]): string =>
  properties.map(({ key, value }) => `${key}=${value}`).join('; ');

function each<Item>(
  { datasets }: Dictionary,
  itemsOf: (dataset: DatasetEntry) => readonly Item[],
): (Item & { dataset: DatasetEntry })[] {
  return datasets.flatMap((dataset) => itemsOf(dataset).map((item) => ({ ...item, dataset })));
}

function lineageOf({ origin }: AttributeEntry): string {
  if (origin === null) return '';
  const sources = origin.sources.map(({ dataset, attribute }) => `${attribute} of ${dataset}`).join(', ');
  return origin.isCopy ? `Copy of ${sources}` : sources === '' ? 'Made by the script' : `Made from ${sources}`;
}

function sourceOf({ writer, files }: DatasetEntry): string {
  const newest = files.at(-1)?.name ?? '';
  return writer || (files.length > 1 ? `${newest} and ${files.length - 1} more` : newest);
}

/** It is the whole of a CSV file, so each row also has its rules in full, its dataset's source and the file's level. */
export function attributeTable(dictionary: Dictionary): Table {
  return table(
    each(dictionary, ({ attributes }) => attributes),
    {
      dataset: ({ dataset }) => dataset.name,
      attribute: ({ name }) => name,
      type: ({ type }) => type,
      description: ({ description }) => description,
      unit: ({ unit }) => unit,
      owner: ({ owner, dataset }) => owner || dataset.owner,
      privacy: ({ level }) => level,
      constraint: ({ constraint }) => constraint,
      rules: ({ rules, dataset }) =>
        dataset.rules.flatMap(({ name, demands }) => (rules.includes(name) ? `${name}: ${demands}` : [])).join('; '),
      source: ({ dataset }) => sourceOf(dataset),
      lineage: lineageOf,
      properties: ({ properties }) => pairs(properties),
      'file holds nothing above': () => dictionary.level,
    },
  );
}

/** By the name of the sheet. Those with nothing to list are left out. */
export function workbookTables(dictionary: Dictionary): [name: string, Table][] {
  const { datasets, level, author, at } = dictionary;
  const sheets = {
    Attributes: attributeTable(dictionary),
    Datasets: table(datasets, {
      dataset: ({ name }) => name,
      description: ({ description }) => description,
      owner: ({ owner }) => owner,
      privacy: (dataset) => dataset.level,
      rows: [types.long, ({ rowCount }) => String(rowCount ?? '')],
      attributes: [types.long, ({ attributes }) => String(attributes.length)],
      tags: ({ tags }) => tags.join(', '),
      source: sourceOf,
      'made from': ({ inputs }) => inputs.join(', '),
      'modified (UTC)': [TIME, ({ modifiedAt }) => modifiedAt.slice(0, 19)],
      properties: ({ properties }) => pairs(properties),
    }),
    Rules: table(
      each(dictionary, ({ rules }) => rules),
      {
        dataset: ({ dataset }) => dataset.name,
        rule: ({ name }) => name,
        demands: ({ demands }) => demands,
        result: ({ result }) => result,
      },
    ),
    Sources: table(
      each(dictionary, ({ files }) => files),
      {
        dataset: ({ dataset }) => dataset.name,
        file: ({ name }) => name,
        rows: [types.long, ({ rows }) => String(rows)],
        'read (UTC)': [TIME, (file) => file.at.slice(0, 19)],
      },
    ),
    Scripts: table(
      each(dictionary, ({ scripts }) =>
        scripts.flatMap(({ title, text }) =>
          text
            .trim()
            .split(/\r?\n/)
            .map((line) => ({ title, line })),
        ),
      ),
      { dataset: ({ dataset }) => dataset.name, script: ({ title }) => title, line: ({ line }) => line },
    ),
    About: table([dictionary], {
      'holds nothing above': () => level,
      'written by': () => author,
      'written (UTC)': [TIME, () => at.slice(0, 19)],
    }),
  };
  return Object.entries(sheets).filter(([, { rowCount }]) => rowCount > 0);
}
