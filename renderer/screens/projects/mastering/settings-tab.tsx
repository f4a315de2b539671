import { useState, type ReactNode } from 'react';
import { call, queryClient } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { commandQuery, useCommand } from '#renderer/api/use-command.ts';
import { Loaded, Note } from '#renderer/ui/feedback.tsx';
import { Checkbox, TextField } from '#renderer/ui/fields.tsx';
import { formatCount, plural } from '#renderer/ui/format.ts';
import { attempt, showToast } from '#renderer/ui/toasts.ts';
import { readThreshold } from '#shared/features/mastering-settings.ts';
import type { ProjectSettings } from '#shared/features/project-kinds.ts';
import type { ProjectDetail } from '#shared/model.ts';
import { canChange } from '../can-change.ts';
import type { KindTabProps } from '../kind-tab-props.ts';
import { AttributeSettings, type Configure } from './attribute-settings.tsx';
import { BlockingSettings } from './blocking-settings.tsx';
import styles from './mastering.module.css';
import { lastRunOf } from './parts.tsx';

/** A change shows at once, so that the next one builds on it. */
function useSettings({ name: project, settings }: ProjectDetail): [ProjectSettings, Configure] {
  const [unsaved, setUnsaved] = useState<ProjectSettings | null>(null);
  const shown = unsaved ?? settings;
  async function configure(change: Partial<ProjectSettings>): Promise<void> {
    const next = { ...shown, ...change };
    setUnsaved(next);
    try {
      await call('project.configure', { project, settings: change });
      await queryClient.refetchQueries({ queryKey: commandQuery('project.describe', { project }).queryKey });
    } finally {
      setUnsaved((now) => (now === next ? null : now));
    }
  }
  return [shown, (change) => attempt(configure(change))];
}

export function SettingsTab({ project }: KindTabProps): ReactNode {
  const [settings, configure] = useSettings(project);
  const hasRun = lastRunOf(project) !== undefined;
  const overview = useCommand('mastering.overview', { project: project.name }, { enabled: hasRun });
  const last = overview.isSuccess ? overview.data : undefined;
  const model = last?.model;
  return (
    <Loaded query={useCommand('project.attributes', { project: project.name })}>
      {(attributes) => (
        <div className={styles.sections} role="group" aria-label="Settings" tabIndex={0}>
          <fieldset className={styles.settings} disabled={!canChange(project)}>
            {overview.isError && (
              <Note tone="neutral">The model is not shown. {failureOf(overview.error).message}</Note>
            )}
            <section>
              <h2>Matching</h2>
              <p>
                {last
                  ? `The last run made ${plural(last.clusterCount, 'cluster')} of ${plural(last.model.recordCount, 'record')}. Clusters with several records: ${formatCount(last.duplicateCount)}.`
                  : 'Whatever is automatic is chosen from the data at each run.'}
              </p>
              <div className={styles.controls}>
                <Threshold threshold={settings.threshold} automatic={model?.threshold} configure={configure} />
                <Checkbox checked={settings.acrossSources} onChange={(acrossSources) => configure({ acrossSources })}>
                  Match across datasets only: each is free of duplicates itself
                </Checkbox>
              </div>
            </section>
            <AttributeSettings {...{ project, attributes, settings, model, configure }} />
            <BlockingSettings {...{ attributes, settings, model, configure }} />
          </fieldset>
        </div>
      )}
    </Loaded>
  );
}

type ThresholdProps = Readonly<{ threshold: number | null; automatic: number | undefined; configure: Configure }>;

const percentOf = (probability: number): string => `${Number((probability * 100).toPrecision(8))}%`;

function Threshold({ threshold, automatic, configure }: ThresholdProps): ReactNode {
  const [typed, setTyped] = useState<string | null>(null);
  function commit(): void {
    if (typed === null) return;
    setTyped(null);
    const next = typed.trim() === '' ? null : readThreshold(typed);
    if (next !== undefined) configure({ threshold: next });
    else showToast('The threshold must be above 0% and below 100%.', { tone: 'bad' });
  }
  return (
    <TextField
      label="Threshold"
      inputMode="decimal"
      title="Records are put together from this probability, such as 0.8 or 80%. Leave it empty to have it chosen."
      placeholder={automatic === undefined ? 'Automatic' : `Automatic: ${Math.round(automatic * 100)}%`}
      value={typed ?? (threshold === null ? '' : percentOf(threshold))}
      onChange={setTyped}
      onBlur={commit}
      onKeyDown={({ key }) => key === 'Enter' && commit()}
    />
  );
}
