import { isAlias, isMap, isNode, isScalar, isSeq, parseDocument, visit, type Alias, type Node } from 'yaml';
import type { Span } from '#shared/errors.ts';
import { ScriptError } from '#shared/language/script-error.ts';
import { countOf, didYouMean } from '#shared/names.ts';
import { isTooDeep, TOO_DEEP } from '#shared/yaml-depth.ts';

const ROOT_NAME = 'The file';
/** An alias repeats what it names, so a short file can stand for billions of values. */
const MAX_EXTRA_VALUES = 30_000;

const SYNTAX_HINTS: Readonly<Record<string, string>> = {
  BAD_ALIAS: 'Text that starts with * needs quotes, as in "*".',
  BAD_DQ_ESCAPE: "Between double quotes a backslash starts an escape. Use 'single quotes'.",
};

type Source = {
  readonly text: string;
  readonly targets: ReadonlyMap<Alias, Node | undefined>;
  readonly maxValues: number;
  valuesRead: number;
};

/** A value in a YAML file that knows its place. Asked for what it is not, it throws a `ScriptError` that points there. */
export class YamlValue {
  readonly #source: Source;
  readonly #node: Node | undefined;
  /** The key that it stands under. */
  readonly name: string;
  readonly keySpan: Span;

  /** Under the `failsafe` schema the word null is text like any other. */
  static parse(text: string, schema: 'core' | 'failsafe' = 'core'): YamlValue {
    const start = { from: 0, to: 1 };
    if (isTooDeep(text)) throw new ScriptError(start, TOO_DEEP);
    const document = parseDocument(text, { schema, prettyErrors: false });
    const [error] = document.errors;
    if (error) {
      const message = error.code === 'MULTIPLE_DOCS' ? 'A file can hold only one definition' : error.message;
      throw new ScriptError({ from: error.pos[0], to: error.pos[1] }, `${message}.`, SYNTAX_HINTS[error.code]);
    }
    // The library's own `resolve` searches the whole document for each alias.
    const [anchors, targets] = [new Map<string, Node>(), new Map<Alias, Node | undefined>()];
    visit(document, {
      Node(_, node) {
        if (isAlias(node)) targets.set(node, anchors.get(node.source));
        else if (node.anchor) anchors.set(node.anchor, node);
      },
    });
    const maxValues = targets.size > 0 ? text.length + MAX_EXTRA_VALUES : Infinity;
    return new YamlValue({ text, targets, maxValues, valuesRead: 0 }, document.contents, ROOT_NAME, start);
  }

  private constructor(source: Source, node: unknown, name: string, keySpan: Span) {
    this.#source = source;
    this.name = name;
    this.keySpan = keySpan;
    if (++source.valuesRead > source.maxValues)
      throw new ScriptError(keySpan, 'The aliases stand for too many values.');
    this.#node = isAlias(node) ? source.targets.get(node) : isNode(node) ? node : undefined;
    if (isAlias(node) && this.#node === undefined)
      throw new ScriptError(
        spanOf(node) ?? keySpan,
        `There is no anchor named "${node.source}".`,
        SYNTAX_HINTS['BAD_ALIAS'],
      );
  }

  get isEmpty(): boolean {
    const node = this.#node;
    return (
      node === undefined || (isScalar(node) && (node.value === null || (node.type === 'PLAIN' && node.value === '')))
    );
  }

  get isMap(): boolean {
    return isMap(this.#node);
  }

  get span(): Span {
    return (isScalar(this.#node) && !this.isEmpty && spanOf(this.#node)) || this.keySpan;
  }

  error(message: string, hint?: string): ScriptError {
    return new ScriptError(this.span, message, hint);
  }

  /** The values of a map, whatever their keys. */
  entries(): YamlValue[] {
    if (this.isEmpty) return [];
    if (!isMap(this.#node)) throw this.error(`${this.#label} must hold keys and values, as in "key: value".`);
    return this.#node.items.map(({ key, value }) => {
      const span = (isNode(key) && spanOf(key)) || this.keySpan;
      return new YamlValue(this.#source, value, new YamlValue(this.#source, key, this.name, span).text(), span);
    });
  }

  /** The values of a map that may have only these keys. One that is left empty counts as absent. */
  fields<const Key extends string>(...keys: Key[]): Partial<Record<Key, YamlValue>> {
    const entries = this.entries();
    const unknown = entries.find(({ name }) => !keys.includes(name as Key));
    if (unknown) {
      const hint = didYouMean(unknown.name, keys) ?? `The keys here are ${keys.join(', ')}.`;
      throw new ScriptError(unknown.keySpan, `${this.#label} has no key "${unknown.name}".`, hint);
    }
    return Object.fromEntries(entries.filter(({ isEmpty }) => !isEmpty).map((one) => [one.name, one])) as Partial<
      Record<Key, YamlValue>
    >;
  }

  missing(key: string): never {
    throw new ScriptError(this.keySpan, `${this.#label} needs the key "${key}".`);
  }

  /** The items of a list. A single value counts as a list of one. */
  items(most: number = Infinity): YamlValue[] {
    if (!isSeq(this.#node)) return this.isEmpty ? [] : [this];
    if (this.#node.items.length > most) throw this.error(`This list can have at most ${countOf(most, 'item')}.`);
    return this.#node.items.map(
      (item) => new YamlValue(this.#source, item, this.name, (isNode(item) && spanOf(item)) || this.keySpan),
    );
  }

  /** The value at a path of keys and list positions, or the last one on the way that the file has. */
  nearest([step, ...rest]: readonly (string | number)[]): YamlValue {
    const next =
      typeof step === 'number' ? this.items()[step] : this.isMap && this.entries().find(({ name }) => name === step);
    return next ? next.nearest(rest) : this;
  }

  /** As it is written, so that 007 is not 7. */
  text(): string {
    if (!isScalar(this.#node) || this.isEmpty) throw this.error(`${this.#label} must be a single value.`);
    return this.#node.source ?? '';
  }

  texts(most?: number): string[] {
    return this.items(most).map((item) => item.text());
  }

  flag(): boolean {
    return ['true', 'yes', 'on'].includes(this.choice('true', 'false', 'yes', 'no', 'on', 'off'));
  }

  count(): number {
    if (!/^\d{1,15}$/.test(this.text())) throw this.error(`${this.#label} must be a whole number.`);
    return Number(this.text());
  }

  /** In milliseconds since 1970. With no zone it is in UTC, so that the machine's own changes nothing. */
  instant(): number {
    const [, day = '', time = '00:00', zone = 'Z'] =
      /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[-+]\d\d:\d\d)?)?$/.exec(this.text()) ?? [];
    const instant = Date.parse(`${day}T${time}${zone}`);
    if (day === '' || Number.isNaN(instant) || !new Date(day).toISOString().startsWith(day))
      throw this.error(`"${this.text()}" is not a time such as 2025-03-01 or 2025-03-01T08:00:00Z.`);
    return instant;
  }

  choice<const Choice extends string>(...choices: Choice[]): Choice {
    const text = this.text();
    const found = choices.find((choice) => choice === text.toLowerCase());
    if (found !== undefined) return found;
    throw this.error(
      `${this.#label} cannot be "${text}".`,
      didYouMean(text, choices) ?? `It is one of ${choices.join(', ')}.`,
    );
  }

  /** Where a stretch of `text()` lies in the file, in which it may be quoted, folded and indented. */
  spanWithin({ from, to }: Span): Span {
    if (!isScalar(this.#node) || this.isEmpty) return this.span;
    const [file, own] = [this.#source.text, this.text()];
    let at = /[>|]/.test(file.charAt(this.span.from)) ? file.indexOf('\n', this.span.from) : this.span.from;
    let start = -1;
    for (let index = 0; index < Math.min(own.length, Math.max(to, from + 1)); index++) {
      if (/\s/.test(own.charAt(index))) continue;
      at = file.indexOf(own.charAt(index), at) + 1;
      if (at === 0 || at > this.span.to) return this.span;
      if (index >= from && start < 0) start = at - 1;
    }
    return { from: start < 0 ? at - 1 : start, to: at };
  }

  get #label(): string {
    return this.name === ROOT_NAME ? this.name : `"${this.name}"`;
  }
}

function spanOf({ range }: Node): Span | undefined {
  return range ? { from: range[0], to: range[1] } : undefined;
}
