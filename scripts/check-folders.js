// Usage: node scripts/check-folders.js FOLDER...
// Fails if the entries of any folder, at any depth, import one another in a circle that passes through a subfolder.
// Imports of types count. The linter's import/no-cycle sees only circles between single files.
import { readdirSync, readFileSync } from 'node:fs';
import { posix, sep } from 'node:path';
import { parseSync, Visitor } from 'vite';

/** The project's files that this one imports. `#main/app.ts` stands for `main/app.ts`. */
function importsOf(file) {
  const specifiers = [];
  const collect = ({ source }) => {
    if (typeof source?.value === 'string') specifiers.push(source.value);
  };
  new Visitor({
    ImportDeclaration: collect,
    ImportExpression: collect,
    TSImportType: collect,
    ExportAllDeclaration: collect,
    ExportNamedDeclaration: collect,
  }).visit(parseSync(file, readFileSync(file, 'utf8')).program);
  return specifiers.flatMap((specifier) => {
    if (specifier.startsWith('#')) return [specifier.slice(1)];
    return specifier.startsWith('.') ? [posix.join(posix.dirname(file), specifier)] : [];
  });
}

/** The two entries of one folder where the paths part. A folder's name ends in a slash. */
function siblingsOf(from, to) {
  const paths = [from, to].map((path) => path.split(/(?<=\/)/));
  const depth = paths[0].findIndex((name, index) => name !== paths[1][index]);
  return paths.map((names) => names.slice(0, depth + 1).join(''));
}

/** For each entry, the siblings that it imports, with the imports that do so. */
function siblingGraph(roots) {
  const graph = new Map();
  const files = roots.flatMap((root) =>
    readdirSync(root, { recursive: true }).map((file) => posix.join(root, ...file.split(sep))),
  );
  for (const file of files.filter((name) => /\.tsx?$/.test(name)).sort())
    for (const imported of importsOf(file)) {
      const [from, to] = siblingsOf(file, imported);
      const edges = graph.get(from) ?? new Map();
      graph.set(from, edges.set(to, [...(edges.get(to) ?? []), `${file} imports ${imported}`]));
    }
  return graph;
}

/** A breadth-first search for the shortest way from `start` back to it. */
function shortestCircle(graph, start) {
  const paths = new Map([[start, [start]]]);
  for (const [entry, path] of paths)
    for (const next of graph.get(entry)?.keys() ?? []) {
      if (next === start) return path;
      if (!paths.has(next)) paths.set(next, [...path, next]);
    }
  return undefined;
}

const graph = siblingGraph(process.argv.slice(2));
const reported = new Set();
for (const folder of graph.keys()) {
  const circle = folder.endsWith('/') && !reported.has(folder) && shortestCircle(graph, folder);
  if (!circle) continue;
  console.error(`Circle of imports: ${[...circle, folder].join(' -> ')}`);
  for (const [index, entry] of circle.entries()) {
    const [first, ...others] = graph.get(entry).get(circle[index + 1] ?? folder);
    console.error(`  ${first}${others.length > 0 ? ` (and ${others.length} more)` : ''}`);
    reported.add(entry);
  }
  process.exitCode = 1;
}
