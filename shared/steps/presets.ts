import { isNested, type DataType } from '../data-type.ts';
import type { Expression } from '../language/syntax.ts';
import { scriptString } from '../language/tokens.ts';
import { namesIn, required } from './kind.ts';
import { fillTemplate, hasHole, matchTemplate } from './templates.ts';
import { readTerm, typedNumber, writeCount, writeNumber, writeTerm } from './terms.ts';
import { sayTerm, sayText } from './wording.ts';

type Setting = Readonly<{ label: string; kind: 'text' | 'number' | 'count'; initial?: string; example?: string }>;

/** A formula that a form offers by name. In its template, `a` and `b` are terms and `s` is the setting. */
export type Preset = Readonly<{
  label: string;
  template: string;
  /** For titles, with the holes in braces. */
  phrase: string;
  setting?: Setting;
  /** The template for when the setting is left empty, if it may be. */
  withoutSetting?: string;
  /** The types of `a` that it is offered for; by default, all. */
  suits?: (type: DataType) => boolean;
}>;

/** Statements are read as the first preset that fits, so a general one must follow its special cases. */
export type Presets<Name extends string> = Readonly<Record<Name, Preset>>;

/** A preset as it is filled in. What it does not use is empty. */
export type PresetUse<Name extends string> = Readonly<{ preset: Name; a: string; b: string; setting: string }>;

export function isSingle(type: DataType): boolean {
  return !isNested(type);
}

export function presetUse<Name extends string>(presets: Presets<Name>, preset: Name, a = '', b = ''): PresetUse<Name> {
  return { preset, a, b, setting: presets[preset].setting?.initial ?? '' };
}

export function readPreset<Name extends string>(
  presets: Presets<Name>,
  expression: Expression,
  source: string,
): PresetUse<Name> | null {
  for (const preset of namesIn(presets)) {
    const { template, withoutSetting, setting: wanted } = presets[preset];
    const holes = matchTemplate(template, expression) ?? (withoutSetting && matchTemplate(withoutSetting, expression));
    if (!holes) continue;
    const setting = holes.s && wanted ? readSetting(wanted, holes.s) : '';
    const [a = '', b = ''] = [holes.a, holes.b].map((hole) => hole && readTerm(hole, source));
    if (setting !== null) return { preset, a, b, setting };
  }
  return null;
}

function readSetting({ kind }: Setting, value: Expression): string | null {
  if (kind === 'text') return value.kind === 'string' && value.value !== '' ? value.value : null;
  const isValid = value.kind === 'number' && (kind === 'count' ? /^\d+$/.test(value.text) : typedNumber(value.text));
  return isValid ? value.text : null;
}

export function writePreset<Name extends string>(presets: Presets<Name>, use: PresetUse<Name>): string {
  const { setting, withoutSetting, ...preset } = presets[use.preset];
  const template = use.setting === '' ? (withoutSetting ?? preset.template) : preset.template;
  const ifMissing = template === 'a' ? 'Type a formula.' : undefined;
  return fillTemplate(template, {
    a: hasHole(template, 'a') ? writeTerm(use.a, ifMissing) : undefined,
    b: hasHole(template, 'b') ? writeTerm(use.b) : undefined,
    s: setting && hasHole(template, 's') ? writeSetting(setting, use.setting) : undefined,
  });
}

function writeSetting({ kind, label }: Setting, typed: string): string {
  const ifMissing = `Fill in "${label}".`;
  if (kind === 'text') return scriptString(required(typed, ifMissing));
  return kind === 'count' ? writeCount(typed, ifMissing) : writeNumber(typed, ifMissing);
}

export function sayPreset<Name extends string>(
  presets: Presets<Name>,
  use: PresetUse<Name>,
  a = sayTerm(use.a),
): string {
  const { phrase, setting } = presets[use.preset];
  const words: Record<string, string> = {
    '{a}': a,
    '{b}': sayTerm(use.b),
    '{s}': setting?.kind === 'text' ? sayText(use.setting) : use.setting,
  };
  return phrase.replace(/\{[abs]\}/g, (hole) => words[hole] ?? hole);
}
