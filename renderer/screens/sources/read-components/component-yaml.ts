import { isCollection, isMap, isNode, isScalar, isSeq, parseDocument, Scalar, type Document } from 'yaml';
import { isTooDeep } from '#shared/yaml-depth.ts';
import { SOURCE_BLOCKS } from '#shared/features/read-components.ts';

// The YAML is the only state. The form reads it and edits single values in it, so comments and other keys stay.

type Path = readonly (string | number)[];
export type FilterList = 'include' | 'exclude';

const READ = ['component', 'read'];

export function newComponent(connection: string): string {
  const document = parseDocument('component:\n  read:\n    connection:\n    local_file:\n      parser: auto\n');
  document.setIn([...READ, 'connection'], connection);
  return document.toString();
}

export class ComponentYaml {
  readonly #document: Document;

  /** Null while the text is not YAML with a `read` block. */
  static parse(text: string): ComponentYaml | null {
    if (isTooDeep(text)) return null;
    const document = parseDocument(text);
    return document.errors.length === 0 && isMap(document.getIn(READ)) ? new ComponentYaml(document) : null;
  }

  private constructor(document: Document) {
    this.#document = document;
  }

  get source(): string {
    return SOURCE_BLOCKS.find((block) => this.#document.hasIn([...READ, block])) ?? 'local_file';
  }

  get parser(): string {
    return this.keys([this.source, 'parser'])[0] ?? (this.text([this.source, 'parser']) || 'auto');
  }

  get schemaChangePath(): Path {
    const places = ['strategy', 'materialization'].flatMap((key) => [
      [key, 'partitioned', 'on_schema_change'],
      [key, 'on_schema_change'],
    ]);
    return places.find((path) => this.text(path) !== '') ?? ['on_schema_change'];
  }

  /** Paths start below `read`. A value that is absent is empty. */
  text(path: Path): string {
    const node = this.#node(path);
    return isScalar(node) && node.value !== null ? (node.source ?? '') : '';
  }

  /** A list, in which a single value counts as one. */
  texts(path: Path): string[] {
    return (isSeq(this.#node(path)) ? this.#places(path) : [path]).map((place) => this.text(place)).filter(Boolean);
  }

  keys(path: Path): string[] {
    const node = this.#node(path);
    return isMap(node) ? node.items.map(({ key }) => String(key)) : [];
  }

  hasFilters(list: FilterList): boolean {
    const node = this.#node([this.source, list]);
    return isCollection(node) && node.items.length > 0;
  }

  /** Where the first glob of the list is, or would go. */
  globPath(list: FilterList): Path {
    const path = [this.source, list];
    if (isMap(this.#node(path))) return [...path, 'glob'];
    const places = this.#places(path);
    return [...(places.find((place) => this.keys(place).includes('glob')) ?? [...path, places.length]), 'glob'];
  }

  /** The listed column that takes this input, with or without a `load_expr`. */
  columnPath(input: string, computed: boolean): Path | undefined {
    return this.#places(['columns']).find((place) =>
      this.keys(place).includes(input)
        ? (this.text([...place, input, 'load_expr']) !== '') === computed
        : !computed && this.text(place) === input,
    );
  }

  /** Sets a value, or with an empty one removes it and whatever that leaves empty. */
  set(path: Path, value: unknown): this {
    const document = this.#document;
    if (value === '' || value === undefined) {
      if (this.#node(path) === undefined) return this;
      document.deleteIn([...READ, ...path]);
      const parent = this.#node(path.slice(0, -1));
      const isLeftEmpty = path.length > 1 && isCollection(parent) && parent.items.length === 0;
      return isLeftEmpty && path.at(-2) !== this.source ? this.set(path.slice(0, -1), undefined) : this;
    }
    for (let length = 1; length < path.length; length++) {
      const node = this.#node(path.slice(0, length));
      if (!isCollection(node)) this.#put(path.slice(0, length), typeof path[length] === 'number' ? [] : {});
      else if (node.items.length === 0) node.flow = false;
    }
    this.#put(path, value);
    return this;
  }

  setParser(name: string): this {
    const parser = this.#node([this.source, 'parser']);
    const key = isMap(parser) ? parser.items[0]?.key : undefined;
    if (!isScalar(key)) return this.set([this.source, 'parser'], name);
    key.value = name;
    return this;
  }

  setParserOption(option: string, value: string): this {
    const { source, parser } = this;
    this.set([source, 'parser', parser, option], value);
    return this.#node([source, 'parser']) === undefined ? this.setParser(parser) : this;
  }

  addColumn(input: string, settings: Readonly<{ cast: string; as: string }>, loadExpr?: string): this {
    if (!isSeq(this.#node(['columns']))) this.set(['columns'], [...this.texts(['columns']), '*'].slice(0, 1));
    const expression = loadExpr && Object.assign(new Scalar(loadExpr), { type: Scalar.BLOCK_LITERAL });
    return this.set(['columns', this.#places(['columns']).length], { [input]: { ...settings, load_expr: expression } });
  }

  toString(): string {
    return this.#document.toString({ lineWidth: 0 });
  }

  #node(path: Path): unknown {
    return this.#document.getIn([...READ, ...path], true);
  }

  #places(path: Path): Path[] {
    const node = this.#node(path);
    return isSeq(node) ? node.items.map((_, index) => [...path, index]) : [];
  }

  #put(path: Path, value: unknown): void {
    const old = this.#node(path);
    const node = this.#document.createNode(value);
    if (isNode(old)) Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore });
    this.#document.setIn([...READ, ...path], node);
  }
}
