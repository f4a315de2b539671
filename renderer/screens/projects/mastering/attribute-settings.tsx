import { useState, type ReactNode } from 'react';
import { Select } from '#renderer/ui/fields.tsx';
import { PickerButton } from '#renderer/ui/menu.tsx';
import { describeGoldenRule, type GoldenRule } from '#shared/features/golden-rules.ts';
import {
  comparisonChoices,
  comparisonOf,
  goldenRuleOf,
  withComparison,
  withGoldenRule,
} from '#shared/features/mastering-settings.ts';
import { formatWeight } from '#shared/features/mastering.ts';
import { comparisonKinds, type Comparison, type MatchModel } from '#shared/features/matching.ts';
import type { AttributeInfo, ProjectDetail } from '#shared/model.ts';
import { attributesNamedIn, type ProjectSettings } from '#shared/features/project-kinds.ts';
import { GoldenRuleDialog } from './golden-rule-dialog.tsx';
import styles from './mastering.module.css';

const USUAL_LEVELS = 3;

export type Configure = (change: Partial<ProjectSettings>) => void;

export type SettingsProps = Readonly<{
  attributes: readonly Omit<AttributeInfo, 'id'>[];
  settings: ProjectSettings;
  /** Of the last run. */
  model: MatchModel | undefined;
  configure: Configure;
}>;

export function AttributeSettings({
  project,
  attributes,
  settings,
  model,
  configure,
}: SettingsProps & { project: ProjectDetail }): ReactNode {
  const [edited, setEdited] = useState<GoldenRule | null>(null);
  const names = attributes.map(({ name }) => name);
  // They stay listed, so that their settings can be taken back.
  const gone = attributesNamedIn(settings).filter((name) => !names.includes(name));
  return (
    <section>
      <h2>Attributes</h2>
      <p>Each outcome of a comparison is evidence for a match, or against. A point doubles or halves the odds.</p>
      <table className={styles.table}>
        <thead>
          <tr>
            <th>Attribute</th>
            <th>Comparison</th>
            <th>Evidence in the last run</th>
            <th>Golden value</th>
          </tr>
        </thead>
        <tbody>
          {[...names, ...gone].map((name) => {
            const fitted = model?.comparisons.find(({ attribute }) => attribute === name);
            const automatic = fitted?.automatic ? `Automatic: ${comparisonKinds[fitted.kind].label}` : 'Automatic';
            const choices = comparisonChoices.map((value) => ({
              value,
              label: value === 'auto' ? automatic : value === 'ignore' ? 'Ignore' : comparisonKinds[value].label,
            }));
            const rule = goldenRuleOf(settings, name);
            return (
              <tr key={name}>
                <th scope="row">{name}</th>
                <td>
                  <Select
                    aria-label={`Comparison of ${name}`}
                    title={Object.values(comparisonKinds)
                      .map(({ label, suits }) => `${label}: ${suits}`)
                      .join('\n')}
                    value={comparisonOf(settings, name)}
                    choices={choices}
                    onChange={(choice) => configure(withComparison(settings, name, choice))}
                  />
                </td>
                <td>
                  {fitted && <Levels comparison={fitted} />}
                  <span className={styles.quiet}>
                    {gone.includes(name)
                      ? 'The unified dataset no longer has it.'
                      : model?.leftOut.find(({ attribute }) => attribute === name)?.reason}
                  </span>
                </td>
                <td>
                  <PickerButton
                    aria-label={`Golden value of ${name}: ${describeGoldenRule(rule)}`}
                    text={describeGoldenRule(rule)}
                    onClick={() => setEdited(rule)}
                  />
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
      {edited && (
        <GoldenRuleDialog
          initial={edited}
          inputs={project.inputs}
          attributes={attributes}
          onSave={(rule, forAll) => configure(withGoldenRule(settings, rule, forAll ? names : [rule.attribute]))}
          onClose={() => setEdited(null)}
        />
      )}
    </section>
  );
}

/** At first, only the outcomes that most pairs have. */
function Levels({ comparison: { attribute, levels } }: { comparison: Comparison }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const usual = levels.toSorted((a, b) => b.m + b.u - a.m - a.u).slice(0, USUAL_LEVELS);
  return (
    <ul className={styles.levels}>
      {levels
        .filter((level) => showsAll || usual.includes(level))
        .map(({ label, weight }) => (
          <li key={label}>
            {label} <b data-against={weight < 0}>{formatWeight(weight)}</b>
          </li>
        ))}
      {levels.length > usual.length && (
        <li>
          <button
            type="button"
            aria-expanded={showsAll}
            title={`Outcomes of comparing ${attribute}`}
            onClick={() => setShowsAll(!showsAll)}
          >
            {showsAll ? 'Fewer' : `${levels.length - usual.length} more`}
          </button>
        </li>
      )}
    </ul>
  );
}
