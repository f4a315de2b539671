import { useState, type ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { RowsPanel } from '#renderer/components/grid/rows-panel.tsx';
import { SCAN_DELAY, useArrangedRows } from '#renderer/components/grid/use-arranged-rows.ts';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Note } from '#renderer/ui/feedback.tsx';
import { formatCount, plural } from '#renderer/ui/format.ts';
import { useDebounced } from '#renderer/ui/use-debounced.ts';
import { ifComplete } from '#shared/steps/kind.ts';
import { partnerScripts, type Sides } from '#shared/steps/partners.ts';
import type { Join, Match } from '#shared/steps/table-steps.ts';
import { sayTerm } from '#shared/steps/wording.ts';
import type { ScriptSource } from '#shared/view.ts';
import styles from './forms.module.css';
import { continued, useInput } from './step-input.ts';

/** How many rows of each side find a partner. A click shows the others. */
export function PartnerCounts({ values, sides }: { values: Join | Match; sides: Sides }): ReactNode {
  const { source } = useInput();
  const [shown, setShown] = useState<{ title: string; source: ScriptSource } | null>(null);
  const scripts = ifComplete(() => partnerScripts(values, sides));
  const key = JSON.stringify([source, scripts]);
  const isSettled = useDebounced(key, SCAN_DELAY) === key && scripts !== null;
  // One after the other, so that the preview is not kept waiting.
  const left = useCount(source, isSettled);
  const leftAlone = useCount(continued(source, scripts?.leftAlone ?? ''), isSettled && left.isDone);
  const right = useCount(continued(source, scripts?.right ?? ''), isSettled && leftAlone.isDone);
  const rightAlone = useCount(continued(source, scripts?.rightAlone ?? ''), isSettled && right.isDone);
  const canMultiply = 'keep' in values && ['left', 'inner', 'right', 'full'].includes(values.keep);
  const pairs = useCount(continued(source, scripts?.pairs ?? ''), isSettled && canMultiply && rightAlone.isDone).count;
  if (!scripts) return null;

  const other = sayTerm(values.table);
  const partnered =
    left.count === undefined || leftAlone.count === undefined ? undefined : left.count - leftAlone.count;
  const show = (title: string, statements: string): void => setShown({ title, source: continued(source, statements) });
  return (
    <div className={styles.partners} role="group" aria-label="Rows with a partner">
      <Side
        name="These rows"
        all={left}
        alone={leftAlone}
        onShow={() => show(`Rows with no partner in ${other}`, scripts.leftAlone)}
      />
      <Side
        name={other}
        all={right}
        alone={rightAlone}
        onShow={() => show(`Rows of ${other} with no partner`, scripts.rightAlone)}
      />
      {canMultiply && pairs !== undefined && partnered !== undefined && pairs > partnered && (
        <Note tone="warn">
          Some rows have several partners, so {plural(partnered, 'row becomes', 'rows become')} {formatCount(pairs)}.
          Totals would count them more than once.
        </Note>
      )}
      {shown && (
        <Dialog title={shown.title} shape="wide" onClose={() => setShown(null)}>
          <LoneRows source={shown.source} />
        </Dialog>
      )}
    </div>
  );
}

type Count = Readonly<{ count: number | undefined; isDone: boolean }>;

function useCount(source: ScriptSource, enabled: boolean): Count {
  const { data, isPending } = useCommand('rows.count', { view: { source } }, { enabled });
  return { count: data, isDone: !isPending };
}

function Side({ name, all, alone, onShow }: { name: string; all: Count; alone: Count; onShow: () => void }): ReactNode {
  const counts = all.count === undefined || alone.count === undefined ? null : { all: all.count, alone: alone.count };
  return (
    <div role="group" aria-label={name} className={styles.side}>
      <b title={name}>{name}</b>
      {counts && counts.alone > 0 && (
        <button type="button" title="Show them" onClick={onShow}>
          {formatCount(counts.alone)} without
        </button>
      )}
      <span className={styles.share} data-known={counts !== null && counts.all > 0}>
        <span style={{ width: `${counts?.all ? 100 - (100 * counts.alone) / counts.all : 0}%` }} />
      </span>
      <small>
        {counts
          ? `${formatCount(counts.all - counts.alone)} of ${formatCount(counts.all)} found a partner`
          : alone.isDone
            ? 'Not counted'
            : 'Counting…'}
      </small>
    </div>
  );
}

function LoneRows({ source }: { source: ScriptSource }): ReactNode {
  return <RowsPanel label="Rows without a partner" exportName="unmatched" rows={useArrangedRows(source)} />;
}
