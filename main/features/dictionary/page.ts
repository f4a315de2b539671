import type { Level } from '#shared/features/privacy.ts';
import { groupBy } from '#shared/group-by.ts';
import { countOf } from '#shared/names.ts';
import type { AttributeEntry, DatasetEntry, Dictionary } from './describe-datasets.ts';
import { PAGE_STYLE } from './page-style.ts';

const MAX_LISTED_FILES = 20;

/** Markup that is safe to write. Any plain string that goes into it is escaped. */
type Html = Readonly<{ markup: string }>;
type Content = Html | string | readonly Content[];

function markupOf(content: Content): string {
  if (typeof content === 'string') return content.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  return 'markup' in content ? content.markup : content.map(markupOf).join('');
}

/** Not named `html`, since the formatter would then add white space, which the cells keep. */
function tag(parts: TemplateStringsArray, ...values: Content[]): Html {
  return { markup: parts.reduce((all, part, index) => all + markupOf(values[index - 1] ?? '') + part) };
}

const listed = (items: readonly Content[]): Content =>
  items.flatMap((item, index) => (index === 0 ? [item] : [', ', item]));
const badge = (level: Level): Html => tag`<span class="level ${level}">${level}</span>`;
const count = (rows: number | null): string => rows?.toLocaleString('en-US') ?? 'Withheld';
const small = (text: string): Content => text && tag`<small>${text}</small>`;
const headed = (title: string, content: Content): Html => tag`<h3>${title}</h3>${content}`;

/** `width` is in per cent; without it a column shares what is left. */
type Column<Item> = Readonly<{ title: string; width?: number; isNumber?: true; cell: (item: Item) => Content }>;

function table<Item>(
  items: readonly Item[],
  columns: readonly Column<Item>[],
  idOf?: (item: Item) => string | undefined,
): Html {
  const classOf = ({ isNumber }: Column<Item>): Content => (isNumber ? tag` class="number"` : '');
  const head = columns.map(
    (column) =>
      tag`<th${classOf(column)}${column.width ? tag` style="width:${String(column.width)}%"` : ''}>${column.title}</th>`,
  );
  const rows = items.map((item) => {
    const id = idOf?.(item);
    const cells = columns.map((column, index) =>
      index === 0
        ? tag`<th scope="row">${column.cell(item)}</th>`
        : tag`<td${classOf(column)}>${column.cell(item)}</td>`,
    );
    return tag`<tr${id === undefined ? '' : tag` id="${id}"`}>${cells}</tr>\n`;
  });
  return tag`<table><thead><tr>${head}</tr></thead><tbody>\n${rows}</tbody></table>\n`;
}

/** Links to the datasets and attributes on the page. Any other is only named. */
class Links {
  readonly #ids = new Map<string, string>();

  constructor(datasets: readonly DatasetEntry[]) {
    datasets.forEach(({ name, attributes }, index) => {
      this.#ids.set(`${name}\0`, `d${index}`);
      attributes.forEach((attribute, place) => this.#ids.set(`${name}\0${attribute.name}`, `d${index}-${place}`));
    });
  }

  id(dataset: string, attribute = ''): string | undefined {
    return this.#ids.get(`${dataset}\0${attribute}`);
  }

  to(dataset: string, attribute?: string): Content {
    const id = this.id(dataset, attribute);
    return id === undefined ? (attribute ?? dataset) : tag`<a href="#${id}">${attribute ?? dataset}</a>`;
  }
}

/** One file with no script, that loads nothing. It comes a dataset at a time. */
export function* dictionaryPage({ datasets, level, author, at }: Dictionary): Generator<string> {
  const links = new Links(datasets);
  const attributeCount = datasets.reduce((sum, { attributes }) => sum + attributes.length, 0);
  const readers = groupBy(
    datasets.flatMap(({ name, inputs }) => inputs.map((input) => ({ name, input }))),
    ({ input }) => input,
  );
  const overview = table(datasets, [
    { title: 'Dataset', width: 26, cell: ({ name }) => links.to(name) },
    { title: 'Description', cell: ({ description }) => description },
    { title: 'Owner', width: 14, cell: ({ owner }) => owner },
    { title: 'Rows', width: 11, isNumber: true, cell: ({ rowCount }) => count(rowCount) },
    { title: 'Attributes', width: 10, isNumber: true, cell: ({ attributes }) => count(attributes.length) },
    { title: 'Level', width: 10, cell: (dataset) => badge(dataset.level) },
  ]);
  yield tag`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Data dictionary</title><style>${{ markup: PAGE_STYLE }}</style></head><body>
<nav aria-label="Datasets"><a href="#top">Data dictionary</a>${datasets.map(({ name }) => links.to(name))}</nav>
<main id="top"><header><h1>Data dictionary</h1>
<p>${countOf(datasets.length, 'dataset')} and ${countOf(attributeCount, 'attribute')}, as of ${at.slice(0, 10)}. Written with Colophon by ${author}.</p>
<p>This page holds no rows, and no value above ${badge(level)}. Levels run from P1, public, to P4, most sensitive.</p></header>
${overview}`.markup;
  for (const dataset of datasets)
    yield datasetSection(dataset, readers.get(dataset.name)?.map(({ name }) => name) ?? [], links).markup;
  yield '</main></body></html>\n';
}

function datasetSection(dataset: DatasetEntry, readers: readonly string[], links: Links): Html {
  const { name, description, rules, files, scripts } = dataset;
  const facts: (readonly [string, Content])[] = [
    ['Owner', dataset.owner],
    ['Rows', count(dataset.rowCount)],
    ['Modified', dataset.modifiedAt.slice(0, 10)],
    ['Tags', dataset.tags.join(', ')],
    ['Unit', dataset.unit],
    ...dataset.properties.map(({ key, value }) => [key, value] as const),
    ['Written by', dataset.writer],
    ['Made from', listed(dataset.inputs.map((input) => links.to(input)))],
    ['Goes into', listed(readers.map((reader) => links.to(reader)))],
  ];
  const ruleTable = table(rules, [
    { title: 'Rule', width: 24, cell: (rule) => rule.name },
    { title: 'Demands', cell: ({ demands }) => tag`<code>${demands}</code>` },
    { title: 'Last result', width: 14, cell: ({ result }) => tag`<span class="${result}">${result}</span>` },
  ]);
  const fileTable = table(files.slice(-MAX_LISTED_FILES), [
    { title: 'File', cell: (file) => file.name },
    { title: 'Rows', width: 14, isNumber: true, cell: ({ rows }) => count(rows) },
    { title: 'Read', width: 14, cell: ({ at }) => at.slice(0, 10) },
  ]);
  const earlier =
    files.length > MAX_LISTED_FILES ? small(`And ${countOf(files.length - MAX_LISTED_FILES, 'earlier file')}.`) : '';
  return tag`<section id="${links.id(name) ?? ''}"><h2>${name} ${badge(dataset.level)}</h2>
${description && tag`<p>${description}</p>`}
<dl>${facts.map(([term, value]) => markupOf(value) && tag`<div><dt>${term}</dt><dd>${value}</dd></div>`)}</dl>
${attributeTable(dataset, links)}
${rules.length > 0 ? headed('Rules', ruleTable) : ''}
${files.length > 0 ? headed('Source files', [fileTable, earlier]) : ''}
${scripts.map(({ title, text }) => headed(title, tag`<pre>${text.trim()}</pre>`))}
</section>
`;
}

function attributeTable({ name: dataset, attributes }: DatasetEntry, links: Links): Html {
  const about = ({ description, isSystem, owner, rules, properties }: AttributeEntry): Content => [
    description || (isSystem ? tag`<span class="soft">Traces the row to its source</span>` : ''),
    small(
      [
        owner && `Owner: ${owner}`,
        rules.length > 0 && `Rules: ${rules.join(', ')}`,
        ...properties.map(({ key, value }) => `${key}: ${value}`),
      ]
        .filter(Boolean)
        .join(' · '),
    ),
  ];
  const lineage = ({ origin }: AttributeEntry): Content => {
    if (origin === null) return '';
    const sources = origin.sources.map((source) => [
      links.to(source.dataset, source.attribute),
      tag` <span class="soft">of ${source.dataset}</span>`,
    ]);
    const how = origin.isCopy ? '' : tag`<span class="soft">${sources.length > 0 ? 'Made from ' : 'The script'}</span>`;
    return [how, listed(sources)];
  };
  const isDescribed = attributes.some((attribute) => markupOf(about(attribute)) !== '');
  return table<AttributeEntry>(
    attributes,
    [
      {
        title: 'Attribute',
        width: isDescribed ? 24 : undefined,
        cell: ({ name, constraint }) => [name, small(constraint)],
      },
      { title: 'Type', width: 13, cell: ({ type, unit }) => [type, small(unit && `in ${unit}`)] },
      ...(isDescribed ? [{ title: 'Description', cell: about }] : []),
      ...(attributes.some(({ origin }) => origin) ? [{ title: 'Comes from', width: 26, cell: lineage }] : []),
      { title: 'Level', width: 10, cell: ({ level }) => badge(level) },
    ],
    ({ name }) => links.id(dataset, name),
  );
}
