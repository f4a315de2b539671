import { setImmediate as nextTurn } from 'node:timers/promises';
import { UserError, type Problem } from '#shared/errors.ts';
import { projectKind, type ProjectKind, type ProjectSettings } from '#shared/features/project-kinds.ts';
import {
  DEFAULT_SEPARATOR,
  MAX_DEFINITION_LENGTH,
  MAX_SEPARATOR_LENGTH,
  mappingRule,
  type UnifiedDefinition,
} from '#shared/features/projects.ts';
import { ScriptError } from '#shared/language/script-error.ts';
import { countOf } from '#shared/names.ts';
import { YamlValue } from '#main/features/yaml-value.ts';
import { readExports, type ExportEntry } from './exports-entry.ts';
import { readRules, type RuleEntry } from './rule-entries.ts';
import { readSettings } from './settings-entry.ts';
import { readTaxonomyEntry, type TaxonomyEntry } from './taxonomy-entry.ts';

const MAX_PROBLEMS = 20;

type Texts = ReadonlyMap<string, string>;

type InputEntry = Readonly<{
  dataset: string;
  properties: Texts;
  map: Texts;
  unmapped: readonly string[];
  attributeProperties: ReadonlyMap<string, Texts>;
  rules: readonly RuleEntry[];
}>;

export type Definition = Readonly<{
  project: string;
  kind: ProjectKind;
  inputs: readonly InputEntry[];
  unified: readonly UnifiedDefinition[];
  inputScripts: readonly Readonly<{ inputs: readonly string[] | undefined; script: string }>[];
  script: string;
  settings: ProjectSettings;
  rules: readonly RuleEntry[];
  exports: readonly ExportEntry[];
  taxonomy: TaxonomyEntry;
}>;

/** Keys and list positions, from the top of the file. */
export type Path = readonly (string | number)[];

function readDefinition(file: YamlValue): Definition {
  if (!file.isMap) throw file.error('This is not a project definition, which starts with "project:" and a name.');
  const own = file.fields(
    'project',
    'kind',
    'inputs',
    'unified_attributes',
    'input_scripts',
    'script',
    'settings',
    'rules',
    'exports',
    'taxonomy',
  );
  const { project = file.missing('project'), inputs = file.missing('inputs') } = own;
  if (inputs.items().length === 0) throw inputs.error('A project needs at least one input.');
  const kind = own.kind?.choice(...projectKind.options) ?? 'schema-mapping';
  return {
    project: project.text(),
    kind,
    inputs: inputs.items().map(readInput),
    unified: own.unified_attributes?.items().map(readUnified) ?? [],
    inputScripts: (own.input_scripts?.items() ?? []).map((item) => {
      const given = item.fields('inputs', 'script');
      return { inputs: given.inputs?.texts(), script: given.script?.text() ?? '' };
    }),
    script: own.script?.text() ?? '',
    settings: readSettings(own.settings),
    rules: readRules(own.rules, kind),
    exports: readExports(own.exports, kind),
    taxonomy: readTaxonomyEntry(own.taxonomy, kind),
  };
}

function readInput(input: YamlValue): InputEntry {
  const own = input.fields('dataset', 'properties', 'map', 'do_not_map', 'attribute_properties', 'rules');
  const texts = (map: YamlValue | undefined): Texts => new Map(map?.entries().map((one) => [one.name, one.text()]));
  return {
    dataset: own.dataset?.text() ?? input.missing('dataset'),
    properties: texts(own.properties),
    map: texts(own.map),
    unmapped: own.do_not_map?.texts() ?? [],
    attributeProperties: new Map(own.attribute_properties?.entries().map((one) => [one.name, texts(one)])),
    rules: readRules(own.rules),
  };
}

/** A bare name is short for `name:`. */
function readUnified(item: YamlValue): UnifiedDefinition {
  const own = item.isMap ? item.fields('name', 'rule', 'separator', 'keep') : { name: item };
  const separator = own.separator?.text() ?? DEFAULT_SEPARATOR;
  if (separator.length > MAX_SEPARATOR_LENGTH)
    throw item.error(`A separator can have at most ${MAX_SEPARATOR_LENGTH} characters.`);
  return {
    name: own.name?.text() ?? item.missing('name'),
    rule: own.rule?.choice(...mappingRule.options) ?? 'first',
    separator,
    keep: own.keep?.flag() ?? false,
  };
}

/** A parsed definition, which gathers what is wrong with it by its place in the text. */
export class DefinitionFile {
  readonly definition: Definition;
  readonly #source: string;
  readonly #root: YamlValue;
  readonly #problems: Problem[] = [];

  /** With hundreds of inputs each step takes a while, so other work gets a turn between them. */
  static async read(text: string): Promise<DefinitionFile> {
    if (text.length > MAX_DEFINITION_LENGTH)
      throw new UserError(
        'bad-file',
        `A project definition can have at most ${countOf(MAX_DEFINITION_LENGTH, 'character')}.`,
      );
    const source = text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
    try {
      await nextTurn();
      const root = YamlValue.parse(source, 'failsafe');
      await nextTurn();
      return new DefinitionFile(source, root);
    } catch (error) {
      throw error instanceof ScriptError ? refusal(source, [error.problem]) : error;
    }
  }

  private constructor(source: string, root: YamlValue) {
    this.#source = source;
    this.#root = root;
    this.definition = readDefinition(root);
  }

  report(path: Path, message: string, hint?: string): void {
    if (this.#problems.length >= MAX_PROBLEMS) return;
    const { keySpan, span } = this.#root.nearest(path);
    this.#problems.push({ severity: 'error', span: { from: keySpan.from, to: span.to }, message, hint });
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

  reportInScript(path: Path, problem: Problem): void {
    const script = this.#root.nearest(path);
    this.#problems.push({ ...problem, span: script.spanWithin(problem.span) });
  }

  refuseProblems(): void {
    if (this.#problems.length > 0) throw refusal(this.#source, this.#problems);
  }
}

function refusal(source: string, found: readonly Problem[]): UserError {
  const problems = found.toSorted((a, b) => a.span.from - b.span.from).slice(0, MAX_PROBLEMS);
  const [first] = problems;
  const line = source.slice(0, first?.span.from).split('\n').length;
  return new UserError('bad-file', `Line ${line}: ${first?.message}`, {
    hint: first?.hint,
    script: { source, problems },
  });
}
