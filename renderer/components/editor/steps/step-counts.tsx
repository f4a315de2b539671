import type { ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { formatCount, plural } from '#renderer/ui/format.ts';
import type { ScriptSource } from '#shared/view.ts';
import { readSteps } from './steps.ts';
import styles from '../transform-editor.module.css';

/** The rows before and after the last statement that the preview runs. It scans, so show it once typing has paused. */
export function StepCounts({ source }: { source: ScriptSource }): ReactNode {
  const steps = readSteps(source.script);
  const running = steps.filter(({ off }) => !off).slice(0, source.statements);
  const last = running.at(-1);
  const enabled = running.length > (source.project === undefined ? 1 : 0);
  const earlier = { ...source, statements: Math.max(0, running.length - 1) };
  const before = useCommand('rows.count', { view: { source: earlier } }, { enabled }).data;
  const after = useCommand('rows.count', { view: { source } }, { enabled }).data;
  if (!last || before === undefined || after === undefined) return null;
  return (
    <span className={styles.counts} title="The rows before and after this step">
      Step {steps.indexOf(last) + 1}: {formatCount(before)} → {plural(after, 'row')}
    </span>
  );
}
