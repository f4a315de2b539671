import {
  categoryKey,
  MAX_CATEGORIES,
  MAX_PATH_LENGTH,
  MAX_TIERS,
  pathOf,
  tiersOf,
} from '#shared/features/categorization.ts';
import type { Category } from '#shared/features/categorization.ts';
import { UserError, notFound } from '#shared/errors.ts';
import { groupBy } from '#shared/group-by.ts';
import { listNames } from '#shared/names.ts';

type Node = Readonly<{ path: string; formerPaths: string[]; children: Node[] }>;

export const unrenamed = (paths: readonly string[]): Category[] => paths.map((path) => ({ path, formerPaths: [] }));

/** A tree of categories, and what a label means in it. */
export class Taxonomy {
  /** Each parent comes before its children. */
  readonly categories: readonly Category[];
  readonly #byKey = new Map<string, Node>();
  readonly #byFormerKey = new Map<string, Node>();
  #byEnding: ReadonlyMap<string, readonly Readonly<{ path: string }>[]> | undefined;

  /** Parents need not be listed. Of paths that differ only in case or spaces, the first gives the spelling. */
  constructor(listed: Iterable<Category>) {
    const root: Node = { path: '', formerPaths: [], children: [] };
    const formers: (readonly [path: string, Node])[] = [];
    for (const { path, formerPaths } of listed) {
      const node = this.#grow(root, path);
      if (node !== root) for (const former of formerPaths) formers.push([former, node]);
    }
    for (const [former, node] of formers) {
      const key = categoryKey(former);
      if (this.#byKey.has(key) || this.#byFormerKey.has(key)) continue;
      this.#byFormerKey.set(key, node);
      node.formerPaths.push(former);
    }
    const below = ({ children }: Node): Category[] =>
      children.flatMap((child) => [{ path: child.path, formerPaths: child.formerPaths }, ...below(child)]);
    this.categories = below(root);
  }

  /** The category that has this whole path, or had it. */
  find(path: string): string | undefined {
    const key = categoryKey(path);
    return (this.#byKey.get(key) ?? this.#byFormerKey.get(key))?.path;
  }

  /** A label may also give just the end of a path, and so can mean several categories. */
  meaningsOf(label: string): string[] {
    const exact = this.find(label);
    if (exact !== undefined) return [exact];
    this.#byEnding ??= groupBy(
      [...this.#byKey, ...this.#byFormerKey].flatMap(([key, { path }]) =>
        tiersOf(key).flatMap((_, at, tiers) => (at === 0 ? [] : [{ ending: pathOf(tiers.slice(at)), path }])),
      ),
      ({ ending }) => ending,
    );
    return [...new Set(this.#byEnding.get(categoryKey(label))?.map(({ path }) => path))];
  }

  resolve(label: string): string | undefined {
    const [only, other] = this.meaningsOf(label);
    return other === undefined ? only : undefined;
  }

  require(label: string): string {
    const meanings = this.meaningsOf(label);
    if (meanings.length > 1)
      throw new UserError('refused', `"${label}" is the name of ${listNames(meanings)}.`, {
        hint: 'Give the whole path.',
      });
    if (meanings[0] !== undefined) return meanings[0];
    const names = this.categories.flatMap(({ path }) => [path, tiersOf(path).at(-1) ?? '']);
    throw notFound('category', label, names);
  }

  #grow(root: Node, path: string): Node {
    const tiers = tiersOf(path);
    if (tiers.length > MAX_TIERS) throw new UserError('refused', `A category can have at most ${MAX_TIERS} tiers.`);
    if (path.length > MAX_PATH_LENGTH)
      throw new UserError('refused', `A category's path can have at most ${MAX_PATH_LENGTH} characters.`);
    const keys = tiersOf(categoryKey(path));
    const node = tiers.reduce((parent, name, at) => {
      const key = pathOf(keys.slice(0, at + 1));
      let child = this.#byKey.get(key);
      if (child === undefined) {
        child = { path: parent === root ? name : pathOf([parent.path, name]), formerPaths: [], children: [] };
        this.#byKey.set(key, child);
        parent.children.push(child);
      }
      return child;
    }, root);
    if (this.#byKey.size > MAX_CATEGORIES) throw tooManyCategories();
    return node;
  }
}

export function tooManyCategories(): UserError {
  return new UserError('refused', `A taxonomy can have at most ${MAX_CATEGORIES.toLocaleString('en')} categories.`);
}
