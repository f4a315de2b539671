import { useQueries } from '@tanstack/react-query';
import { useMemo } from 'react';
import { queryClient } from '#renderer/api/connection.ts';
import { commandQuery } from '#renderer/api/use-command.ts';
import type { StepSummary } from '#shared/steps/index.ts';
import type { ScriptScope } from '../script-scope.ts';
import { statementsBefore, type Step } from './steps.ts';

/**
 * The rows before the first step, and then after each. A count is asked for by the statements up to there, so
 * changing a step leaves the earlier counts as they are. They scan all rows, and so run one at a time.
 */
export function useRowCounts(
  steps: readonly (Step & StepSummary)[],
  scope: ScriptScope,
  enabled: boolean,
): (number | undefined)[] {
  const { scripts, places } = useMemo(() => {
    const statements = statementsBefore(steps, steps.length);
    const counted = scope.project === undefined ? [] : [''];
    let running = 0;
    const start = counted.length - 1;
    const after = steps.map(({ off, keepsCount }) => {
      if (!off) running += 1;
      if (!off && !keepsCount) counted.push(statements.slice(0, running).join('\n'));
      return counted.length - 1;
    });
    return { scripts: counted, places: [start, ...after] };
  }, [steps, scope]);

  const queries = scripts.map((script) =>
    commandQuery('rows.count', { view: { source: { kind: 'script', script, ...scope } } }),
  );
  const waiting = queries.findIndex(
    ({ queryKey }) => (queryClient.getQueryState(queryKey)?.status ?? 'pending') === 'pending',
  );
  const answers = useQueries({
    queries: queries.map((query, index) => ({ ...query, enabled: enabled && (waiting < 0 || index <= waiting) })),
  });
  const counts = answers.map(({ data, isSuccess }) => (isSuccess ? data : undefined));
  return places.map((place) => counts[place]);
}
