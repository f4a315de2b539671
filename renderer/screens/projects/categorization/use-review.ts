import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useRef, useState } from 'react';
import { call } from '#renderer/api/connection.ts';
import { showFailure } from '#renderer/ui/toasts.ts';
import {
  MAX_REVIEWED,
  type ReviewFilter,
  type ReviewQueue,
  type ReviewRecord,
} from '#shared/features/categorization.ts';
import type { Output } from '#shared/commands.ts';
import type { ProjectDetail } from '#shared/model.ts';

const BATCH = 50;

export type Batches = Readonly<{
  query: UseQueryResult<ReviewQueue>;
  /** Changes with each batch. */
  key: string;
  next: (skipped: readonly string[]) => void;
}>;

/** A batch stays as it is while it is labelled. Only a run, another filter or `next` brings a new one. */
export function useBatches({ id, name, output, outputs }: ProjectDetail, filter: ReviewFilter): Batches {
  const basis = JSON.stringify([id, output?.writtenAt, outputs[0]?.writtenAt, filter]);
  const [progress, setProgress] = useState({ basis, number: 0, passed: [] as readonly string[] });
  const { number, passed } = progress.basis === basis ? progress : { number: 0, passed: [] as readonly string[] };
  const query = useQuery({
    queryKey: ['review', basis, number],
    gcTime: 0,
    async queryFn({ signal }) {
      const limit = Math.min(MAX_REVIEWED, BATCH + passed.length);
      const queue = await call('categories.review', { project: name, ...filter, limit }, { signal });
      const records = queue.records.filter((record) => !passed.includes(record.id));
      // Once all the others are done, the skipped rows come round again.
      return { ...queue, records: (records.length > 0 ? records : queue.records).slice(0, BATCH) };
    },
  });
  return {
    query,
    key: `${basis} ${number}`,
    next: (skipped) => setProgress({ basis, number: number + 1, passed: [...new Set([...passed, ...skipped])] }),
  };
}

/** `category` is undefined for a row that was skipped. `added` is the change that put it in the taxonomy. */
type Step = Readonly<{
  position: number;
  category: string | null | undefined;
  added?: Promise<Output<'taxonomy.change'>>;
}>;

export type Review = Readonly<{
  position: number;
  labelAt: (position: number) => string | null;
  goTo: (position: number) => void;
  /** Null takes the label away. A new category is added to the taxonomy first. */
  label: (category: string | null, isNew?: boolean) => void;
  skip: () => void;
  undo: (() => void) | undefined;
  /** Settles once every label so far is in the workspace. */
  saved: () => Promise<unknown>;
}>;

/** The screen moves on at once. Each label is sent at once too, and the main process saves them in order. */
export function useReview(project: string, records: readonly ReviewRecord[]): Review {
  const [position, goTo] = useState(0);
  const [steps, setSteps] = useState<readonly Step[]>([]);
  const saving = useRef<Promise<unknown>>(Promise.resolve());

  function labelAfter(done: readonly Step[], at: number): string | null {
    const last = done.findLast((step) => step.position === at && step.category !== undefined);
    return (last ? last.category : records[at]?.handLabel) ?? null;
  }

  function save(at: number, category: string | null, takeBack: () => void, first?: Promise<unknown>): void {
    const labels = [{ id: records[at]!.id, category }];
    const settled = Promise.all([first, call('categories.label', { project, labels })]).catch((error: unknown) => {
      takeBack();
      showFailure(error);
    });
    saving.current = Promise.all([saving.current, settled]);
  }

  function advance(step: Step): void {
    setSteps([...steps, step]);
    goTo(position + 1);
  }

  const last = steps.at(-1);
  return {
    position,
    goTo,
    labelAt: (at) => labelAfter(steps, at),
    label(category, isNew) {
      const added =
        isNew && category !== null
          ? call('taxonomy.change', { project, change: { kind: 'add', paths: [category] } })
          : undefined;
      const step = { position, category, added };
      advance(step);
      save(position, category, () => setSteps((now) => now.filter((other) => other !== step)), added);
    },
    skip: () => advance({ position, category: undefined }),
    undo:
      last &&
      (() => {
        const before = steps.slice(0, -1);
        setSteps(before);
        goTo(last.position);
        if (last.category !== undefined)
          save(last.position, labelAfter(before, last.position), () => setSteps((now) => [...now, last]));
        const removed = last.added?.then(({ before: categories, after }) =>
          call('taxonomy.change', { project, change: { kind: 'restore', categories }, expected: after }),
        );
        saving.current = Promise.all([saving.current, removed?.catch(showFailure)]);
      }),
    saved: () => saving.current,
  };
}
