import { setImmediate as nextTurn } from 'node:timers/promises';
import { isMap, isNode, isScalar, isSeq, parseDocument, type Document } from 'yaml';
import { z } from 'zod';
import { UserError, type Problem, type Span } from '#shared/errors.ts';
import { countOf } from '#shared/names.ts';
import { projectKind } from '#shared/features/project-kinds.ts';
import { DEFAULT_SEPARATOR, MAX_DEFINITION_LENGTH, mappingRule, unifiedDefinition } from '#shared/features/projects.ts';
import { isTooDeep, TOO_DEEP } from '#shared/yaml-depth.ts';
import { settingsEntry } from './settings-entry.ts';
import { byName, fields, listOf } from './yaml-shapes.ts';

const MAX_PROBLEMS = 20;

const text = z.string();

const definition = fields({
  project: text,
  kind: projectKind.default('schema-mapping'),
  inputs: z
    .array(
      fields({
        dataset: text,
        properties: byName(text),
        map: byName(text),
        do_not_map: listOf(text),
        attribute_properties: byName(byName(text)),
      }),
    )
    .min(1, 'A project needs at least one input.'),
  unified_attributes: listOf(
    fields({
      name: text,
      rule: mappingRule.default('first'),
      separator: unifiedDefinition.shape.separator.default(DEFAULT_SEPARATOR),
      keep: z.enum(['true', 'false']).default('false'),
    }),
  ),
  input_scripts: listOf(fields({ inputs: z.array(text).optional(), script: text })),
  script: text.default(''),
  settings: settingsEntry,
});

export type Definition = z.output<typeof definition>;
export type Path = readonly PropertyKey[];

const expectations: Readonly<Record<string, string>> = { string: 'text', array: 'a list' };

function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  const key = issue.path?.findLast((part) => typeof part === 'string');
  if (issue.code === 'invalid_value') return `"${key}" must be ${issue.values.join(' or ')}.`;
  if (issue.code !== 'invalid_type') return undefined;
  if (key === undefined) return 'This is not a project definition, which starts with "project:" and a name.';
  if (issue.input === undefined) return `"${key}" is missing.`;
  return `Expected ${expectations[issue.expected] ?? 'lines of "name: value"'} in "${key}".`;
}

/** A parsed definition, which gathers what is wrong with it by its place in the text. */
export class DefinitionFile {
  readonly definition: Definition;
  readonly #source: string;
  readonly #document: Document;
  readonly #problems: Problem[] = [];

  /** With hundreds of inputs each step takes a while, so other work gets a turn between them. */
  static async read(text: string): Promise<DefinitionFile> {
    if (text.length > MAX_DEFINITION_LENGTH)
      throw new UserError(
        'bad-file',
        `A project definition can have at most ${countOf(MAX_DEFINITION_LENGTH, 'character')}.`,
      );
    const source = text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
    await nextTurn();
    if (isTooDeep(source)) throw new UserError('bad-file', TOO_DEEP);
    await nextTurn();
    // Every value is text, so that a property such as 007 or 1.10 keeps its spelling.
    const document = parseDocument(source, { schema: 'failsafe', prettyErrors: false });
    await nextTurn();
    return new DefinitionFile(source, document);
  }

  private constructor(source: string, document: Document) {
    this.#source = source;
    this.#document = document;
    for (const { pos, message } of this.#document.errors.slice(0, 1))
      this.#add({ from: pos[0], to: pos[1] }, `This is not valid YAML: ${message}.`);
    this.refuseProblems();
    const parsed = definition.safeParse(this.#contents(), { error: describeIssue });
    for (const issue of parsed.error?.issues ?? [])
      this.report(
        [...issue.path, ...(issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])],
        issue.message,
      );
    if (!parsed.success) throw this.#failure();
    this.definition = parsed.data;
  }

  report(path: Path, message: string, hint?: string): void {
    this.#add(this.#locate(path).span, message, hint);
  }

  /** Does the work, and reports a refusal at that place. */
  at<Result>(path: Path, work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.report(path, error.message, error.failure.hint);
      return undefined;
    }
  }

  /** The lines of block text are lines of the file. A script in any other style is pointed at as a whole. */
  reportInScript(path: Path, script: string, { span, message, hint }: Problem): void {
    const { node } = this.#locate(path);
    if (!isScalar(node) || node.type !== 'BLOCK_LITERAL' || !node.range) return this.report(path, message, hint);
    const line = script.slice(0, span.from).split('\n').length;
    const lineEnd = (whole: string, from: number, count: number): number =>
      from + whole.slice(from).split('\n', count).join('\n').length;
    const from = lineEnd(this.#source, node.range[0], line + 1) - (lineEnd(script, 0, line) - span.from);
    this.#add({ from, to: from + span.to - span.from }, message, hint);
  }

  refuseProblems(): void {
    if (this.#problems.length > 0) throw this.#failure();
  }

  #contents(): unknown {
    try {
      return this.#document.toJS({ mapAsMap: true });
    } catch (error) {
      // An alias that leads nowhere, or too many of them.
      if (!(error instanceof ReferenceError)) throw error;
      throw new UserError('bad-file', `This is not valid YAML: ${error.message}.`);
    }
  }

  #failure(): UserError {
    const problems = this.#problems.toSorted((a, b) => a.span.from - b.span.from).slice(0, MAX_PROBLEMS);
    const [first] = problems;
    const line = this.#source.slice(0, first?.span.from).split('\n').length;
    return new UserError('bad-file', `Line ${line}: ${first?.message}`, {
      hint: first?.hint,
      script: { source: this.#source, problems },
    });
  }

  #add(span: Span, message: string, hint?: string): void {
    this.#problems.push({ severity: 'error', span, message, hint });
  }

  /** As far along the path as the file goes. */
  #locate(path: Path): { node: unknown; span: Span } {
    let node: unknown = this.#document.contents;
    let span: Span = { from: 0, to: 0 };
    for (const part of path) {
      const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === part) : undefined;
      const next = pair ? pair.value : isSeq(node) ? node.items[Number(part)] : undefined;
      const marked = pair ? pair.key : next;
      if (!isNode(marked) || !marked.range) break;
      span = { from: marked.range[0], to: (isScalar(next) && next.range ? next.range : marked.range)[1] };
      node = next;
    }
    return { node, span };
  }
}
