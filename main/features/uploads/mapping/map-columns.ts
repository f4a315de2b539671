import { isNumeric, types, type DataType } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import type { ColumnMapping } from '#shared/features/dataflows.ts';
import { countOf, didYouMean, freeName, listNames, looseName } from '#shared/names.ts';
import { isMoment, losslessType, unionType } from '#shared/widen.ts';
import { tellsType, type StagedColumn } from '#main/ingest/staged-file.ts';
import { HOW_TO_ANSWER } from '#main/ingest/types/settle.ts';
import { castsSafely, type StoredColumn } from '#main/store/values/stored-column.ts';
import { filledByUploads, type Incoming, type IncomingColumn, type Upload } from '../upload.ts';
import { cleanName } from '#main/store/catalog/clean-name.ts';
import { keyAttributes, requireAttribute, type Attribute } from '#main/store/catalog/datasets.ts';
import { checkFormula, type Formula } from '../formula.ts';
import { MAX_COLUMNS } from '#main/ingest/problems/limits.ts';

/** `source` is a formula's text, or the name of the computed column that it stands for. */
export type Feed = Readonly<{ column: IncomingColumn } | { formula: Formula; source: string }>;

/** The dataset's attributes after the write. One that is new has a negative ID until the commit. */
export type Target = Readonly<{
  attributes: readonly Attribute[];
  key: readonly Attribute[];
  /** For each incoming file, by attribute ID. */
  feeds: readonly ReadonlyMap<number, Feed>[];
  notes: readonly string[];
}>;

/** Decides which column or formula fills which attribute, and the type that each attribute then has. */
export function mapColumns(upload: Upload): Target {
  const old = upload.state?.dataset.attributes ?? [];
  const known = [...old];
  const feeds = upload.incoming.map((incoming) => feedsOf(incoming, upload, known));
  const feedsFor = ({ id }: Attribute): Feed[] => feeds.flatMap((fed) => fed.get(id) ?? []);

  // After a replace the attributes are the file's, in its order.
  const fedOrder = [...new Set(feeds.flatMap((fed) => [...fed.keys()]))].flatMap(
    (id) => known.find((one) => one.id === id) ?? [],
  );
  const { mode, refresh } = upload;
  const filled = new Set(upload.state && mode === 'replace' ? filledByUploads(upload.state) : []);
  const isOwn = (attribute: Attribute): boolean => upload.handEdits !== 'overwrite' && !filled.has(attribute);
  const stays = (attribute: Attribute): boolean =>
    fedOrder.includes(attribute) ||
    attribute.required === true ||
    (refresh?.keeps(attribute) ?? (mode !== 'replace' || isOwn(attribute)));
  const kept = [...new Set([...((refresh?.reorders ?? mode === 'replace') ? fedOrder : []), ...known.filter(stays)])];
  if (kept.length === 0) throw new UserError('refused', 'No column is mapped, so there is nothing to write.');
  if (kept.length > Math.max(MAX_COLUMNS, old.length))
    throw new UserError(
      'refused',
      `"${upload.name}" would have more than ${countOf(MAX_COLUMNS, 'attribute')}, which is the limit.`,
    );

  const oldKey = upload.state ? keyAttributes(upload.state.dataset) : [];
  // A database table brings its own key to the dataset that it starts.
  const [only, ...others] = upload.incoming;
  const ownKey =
    !upload.state &&
    !refresh &&
    others.length === 0 &&
    only?.key?.every((name) => kept.some((one) => one.name === name))
      ? only.key
      : undefined;
  const keyIds =
    (upload.key ?? ownKey)?.map((name) => findKey(name, kept, feeds, upload).id) ?? oldKey.map(({ id }) => id);
  const attributes = kept.map((attribute) => {
    const fed = feedsFor(attribute);
    const typed = retyped(attribute, fed, upload, keyIds.includes(attribute.id));
    return fed.length > 0 ? { ...typed, handMade: undefined } : typed;
  });
  const key = [...new Set(keyIds)].map((id) => {
    const lacking = upload.incoming.find((_, index) => !feeds[index]?.has(id));
    const attribute = attributes.find((one) => one.id === id);
    if (attribute && !lacking) return attribute;
    const name = known.find((one) => one.id === id)?.name;
    throw new UserError(
      'refused',
      `${lacking?.label ?? 'The file'} has no column for "${name}", the key of "${upload.name}".`,
    );
  });
  if (mode === 'upsert' && !refresh && key.length === 0) {
    throw new UserError('refused', `An upsert needs a key, and "${upload.name}" has none.`, {
      hint: 'Choose the columns that identify a row (--key).',
    });
  }
  const names = (some: readonly Attribute[]): string => listNames(some.map(({ name }) => name));
  const [added, dropped] = [
    attributes.filter(({ id }) => id < 0),
    old.filter((attribute) => !kept.includes(attribute)),
  ];
  const notes = [
    ...(upload.notes ?? []),
    ...(old.length > 0 && added.length > 0 ? [`New attributes: ${names(added)}.`] : []),
    ...(dropped.length > 0 ? [`Attributes that the new rows lack are gone: ${names(dropped)}.`] : []),
  ];
  return { attributes, key, feeds, notes };
}

/** Whether a pipeline computes the attribute from its own stored values, and so has read the hand edits in it. */
export function readsItself({ id }: Attribute, { feeds }: Target): boolean {
  return feeds.some((fed) => {
    const feed = fed.get(id);
    return feed !== undefined && 'column' in feed && feed.column.sources?.has(id);
  });
}

/** `known` gains the attributes that the file adds. */
function feedsOf(
  { columns, label }: Incoming,
  { mapping, earlier, ignore }: Upload,
  known: Attribute[],
): Map<number, Feed> {
  const byName = new Map(known.toReversed().map((attribute) => [attribute.name.toLowerCase(), attribute]));
  const attributeNamed = (wanted: string): Attribute => {
    const found = byName.get(wanted.toLowerCase());
    if (found) return found;
    const attribute = { id: -known.length - 1, name: wanted, type: types.string, untyped: true };
    known.push(attribute);
    byName.set(wanted.toLowerCase(), attribute);
    return attribute;
  };
  const columnNamed = (name: string): StagedColumn | undefined =>
    columns.find((column) => column.name === name) ??
    columns.find((column) => looseName(column.name) === looseName(name));

  const explicit = mapping.map(
    (entry) =>
      [cleanName(entry.attribute, "An attribute's name"), feedFor(entry, columns, columnNamed, label)] as const,
  );
  const used = new Set(explicit.flatMap(([, feed]) => ('column' in feed ? [feed.column.name] : feed.formula.reads)));
  const claimed = new Set(explicit.map(([name]) => name.toLowerCase()));
  const open = columns.filter((column) => !ignore.some((name) => columnNamed(name) === column));
  const isDirectlyMapped = (column: StagedColumn): boolean =>
    explicit.some(([, feed]) => 'column' in feed && feed.column === column);

  // The closest kind of match goes first, and no attribute takes two columns.
  const matches = new Map<StagedColumn, string>();
  const rules: readonly ((name: string) => string)[] = [(name) => name, (name) => name.toLowerCase(), looseName];
  const offers = [
    earlier.map(({ attribute, column }) => [column, attribute] as const),
    known.map(({ name }) => [name, name] as const),
  ];
  for (const keyOf of rules) {
    for (const offer of offers) {
      const byKey = new Map(
        offer.filter(([, name]) => !claimed.has(name.toLowerCase())).map(([from, name]) => [keyOf(from), name]),
      );
      for (const column of open.filter((one) => !matches.has(one) && !isDirectlyMapped(one))) {
        const name = byKey.get(keyOf(column.name));
        if (name === undefined || claimed.has(name.toLowerCase())) continue;
        matches.set(column, name);
        claimed.add(name.toLowerCase());
      }
    }
  }

  const feeds = new Map<number, Feed>();
  const isTaken = (name: string): boolean => claimed.has(name.toLowerCase()) || byName.has(name.toLowerCase());
  for (const column of open) {
    // In the file's order; a mapped attribute stands where its first column does.
    for (const [name, feed] of explicit) {
      if ('column' in feed ? feed.column === column : feed.formula.reads[0] === column.name)
        feeds.set(attributeNamed(name).id, feed);
    }
    const name = matches.get(column) ?? (used.has(column.name) ? undefined : freeName(column.name, isTaken));
    if (name !== undefined) feeds.set(attributeNamed(name).id, feedOf(column));
  }
  for (const [name, feed] of explicit) feeds.set(attributeNamed(name).id, feed);
  return feeds;
}

function feedOf(column: IncomingColumn): Feed {
  return column.formula ? { formula: column.formula, source: column.name } : { column };
}

function feedFor(
  entry: ColumnMapping,
  columns: readonly StagedColumn[],
  columnNamed: (name: string) => StagedColumn | undefined,
  label: string,
): Feed {
  if ('formula' in entry)
    return { formula: checkFormula(entry.formula, entry.attribute, columns), source: entry.formula };
  const column = columnNamed(entry.column);
  if (column !== undefined) return { column };
  const hint = didYouMean(
    entry.column,
    columns.map(({ name }) => name),
  );
  throw new UserError('refused', `${label} has no column "${entry.column}", which is mapped to "${entry.attribute}".`, {
    hint,
  });
}

/** A key can be named by its attribute, or by the column that fills it. */
function findKey(name: string, attributes: readonly Attribute[], feeds: Target['feeds'], upload: Upload): Attribute {
  const isFedBy = ({ id }: Attribute): boolean =>
    feeds.some((fed) => {
      const feed = fed.get(id);
      return feed !== undefined && 'column' in feed && looseName(feed.column.name) === looseName(name);
    });
  return (
    attributes.find((one) => one.name === name) ??
    attributes.find(isFedBy) ??
    requireAttribute({ name: upload.name, attributes }, name)
  );
}

/**
 * An attribute widens where that loses nothing. Otherwise it keeps its type, and values that do not fit are issues;
 * but in a refresh it becomes text, as it would have if all the files had come at once.
 */
function retyped(
  attribute: Attribute,
  feeds: readonly Feed[],
  { mode, refresh, incoming, state }: Upload,
  isKey: boolean,
): Attribute {
  const columns = feeds.flatMap((feed) => ('column' in feed ? [feed.column] : []));
  const given = feeds.flatMap((feed) =>
    'formula' in feed ? [feed.formula.type] : tellsType(feed.column) ? [feed.column.type] : [],
  );
  const chosen = columns.find((column) => column.typeChosen)?.type;
  if (given.length === 0) return attribute;
  const isFree = attribute.untyped || (mode === 'replace' && !isKey && (chosen !== undefined || !attribute.typeChosen));
  const stored =
    isFree || attribute.type.kind === 'string'
      ? []
      : (state?.segments ?? []).map(({ layout }) => layout.attributes[attribute.id]);
  const spelt = [...stored.flatMap((source) => (source?.kind === 'stored' ? [source.column] : [])), ...columns];
  const units = [...new Set(spelt.flatMap(({ spelling }) => spelling?.unit ?? []))];
  // As numbers, $5 and €5 would be one value.
  if (units.length > 1 && !chosen && !attribute.typeChosen) {
    if (isFree || refresh || attribute.type.kind === 'string')
      return { ...attribute, type: types.string, untyped: false };
    throw new UserError('refused', `"${attribute.name}" would mix amounts in ${units.join(' and ')}.`, {
      hint: `Import the column as text (--type COLUMN=string), or into another attribute.`,
    });
  }
  if (attribute.type.kind === 'string' && !attribute.untyped && !chosen && columns.some(holdsPercentages))
    return attribute;
  if (isFree) return { ...attribute, type: unionType(given), untyped: false, typeChosen: chosen && true };
  if (chosen !== undefined && (chosen.kind === 'string' || losslessType(attribute.type, chosen) !== null)) {
    return { ...attribute, type: unionType([attribute.type, chosen]), typeChosen: true };
  }

  const unclear = isMoment(attribute.type) ? 'dateOrder' : isNumeric(attribute.type) ? 'decimalMark' : null;
  const open = columns.find(({ question }) => question === unclear);
  if (open?.question) {
    const file = incoming.find((one) => one.columns.includes(open));
    throw new UserError('bad-file', `${file?.label}: The values of "${open.name}" can be read in two ways.`, {
      hint: HOW_TO_ANSWER[open.question],
    });
  }
  const type = given.reduce((widest: DataType, next) => {
    const wider = widenedKeepingStyle(widest, next) ?? (refresh && types.string);
    return wider && (!attribute.typeChosen || wider.kind === widest.kind || wider.kind === 'long') ? wider : widest;
  }, attribute.type);
  return { ...attribute, type };
}

/**
 * Text such as 12% never becomes 0.12 by itself, because a script that strips the sign and divides by 100 would go on
 * running, and be wrong.
 */
export function holdsPercentages({ spelling }: StoredColumn): boolean {
  return spelling?.unit === '%';
}

/** Prices shown as 12.50 stay so when next month's file happens to hold only 12.5 and 3. */
function widenedKeepingStyle(own: DataType, given: DataType): DataType | null {
  const wider = losslessType(own, given);
  if (own.kind !== 'decimal' || wider?.kind !== 'decimal' || wider.scale !== own.scale) return wider;
  return castsSafely(given, own) ? own : { ...wider, padded: own.padded };
}
