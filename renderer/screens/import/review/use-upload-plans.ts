import { useQuery } from '@tanstack/react-query';
import pLimit from 'p-limit';
import { useEffect, useRef, useState } from 'react';
import { call, WORKSPACE_KEY } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { useDebounced } from '#renderer/ui/use-debounced.ts';
import type { UploadPlan, UploadRequest } from '#shared/features/dataflows.ts';
import type { Failure } from '#shared/errors.ts';
import type { Progress } from '#shared/model.ts';

const PLAN_DELAY = 150;
/** The app keeps the files of the last plan that ended. One that started before then would read them again. */
const oneAtATime = pLimit(1);

export type UploadPlans = Readonly<{
  /** The last that arrived, which stay while the next are made or cannot be. */
  latest: readonly UploadPlan[] | undefined;
  /** Whether `latest` describes the request as it now is. */
  current: boolean;
  failure: Failure | null;
  /** Null unless a plan is being made. */
  progress: Progress | null;
}>;

/** What a request would do, kept up to date as it and the workspace change. */
export function useUploadPlans(request: UploadRequest, enabled: boolean): UploadPlans {
  const text = JSON.stringify(request);
  const settled = useDebounced(text, PLAN_DELAY) === text;
  const [latest, setLatest] = useState<readonly UploadPlan[]>();
  const [progress, setProgress] = useState<Progress>({ stage: 'Reading', fraction: null });

  // Reading is given up only when the files change, since any other plan can use it.
  const sources = JSON.stringify(request.files.map(({ file, options }) => [file, options]));
  const reading = useRef<AbortSignal>(undefined);
  useEffect(() => {
    const controller = new AbortController();
    reading.current = controller.signal;
    return () => controller.abort(new DOMException(`No longer reading ${sources}`, 'AbortError'));
  }, [sources]);

  const query = useQuery({
    queryKey: [WORKSPACE_KEY, 'import.plan', text],
    queryFn: ({ signal }) =>
      oneAtATime(() => {
        signal.throwIfAborted();
        return call('import.plan', request, { signal: reading.current, onEvent: setProgress });
      }),
    enabled: enabled && settled,
    gcTime: 0,
  });
  if (query.data && query.data !== latest) setLatest(query.data);

  const pending = enabled && (query.isPending || query.isFetching);
  return {
    latest,
    current: query.isSuccess && !query.isFetching,
    failure: enabled && query.error ? failureOf(query.error) : null,
    progress: pending ? progress : null,
  };
}
