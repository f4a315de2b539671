import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useRef, useState } from 'react';
import { call } from '#renderer/api/connection.ts';
import { showFailure, showToast } from '#renderer/ui/toasts.ts';
import { describeOverruled, MAX_PAGE, type ReviewPair, type ReviewPairs } from '#shared/features/mastering.ts';

/** Pairs are fetched this many at a time, because earlier answers change which are worth asking about. */
const ROUND = 10;

export type Verdict = 'match' | 'not-match' | 'skip';

type Answer = Readonly<{ pair: ReviewPair; verdict: Verdict }>;

export type Review = Readonly<{
  round: UseQueryResult<ReviewPairs>;
  /** The round's pairs that have no answer. */
  open: readonly ReviewPair[];
  last: Answer | undefined;
  answer: (verdict: Verdict) => void;
  undo: () => void;
  nextRound: () => void;
  /** Resolves once every answer so far has been saved. */
  saved: () => Promise<unknown>;
}>;

const keyOf = ({ left, right }: ReviewPair): string => JSON.stringify([left.id, right.id].sort());

async function save(project: string, { left, right }: ReviewPair, kind: Verdict): Promise<void> {
  if (kind === 'skip') return;
  const decided = await call('mastering.decide', { project, decision: { kind, records: [left.id, right.id] } });
  if (decided.overruled.length > 0) showToast(describeOverruled(decided), { tone: 'warn' });
}

/** The next pair shows at once. Each answer is sent at once, the main process saves them in order, and one that fails comes up again. */
export function useReview(project: string, lastRun: string): Review {
  const [answers, setAnswers] = useState<readonly Answer[]>([]);
  const [roundNumber, setRoundNumber] = useState(0);
  /** Pairs whose answers were taken back. They may be of an earlier round. */
  const [returned, setReturned] = useState<readonly ReviewPair[]>([]);
  const saving = useRef<Promise<unknown>>(Promise.resolve());
  const answered = new Set(answers.map(({ pair }) => keyOf(pair)));

  // It is not read again after each write, so the pairs stay in place while they are answered.
  const round = useQuery({
    queryKey: ['review', project, lastRun, roundNumber],
    gcTime: 0,
    async queryFn({ signal }): Promise<ReviewPairs> {
      await saving.current;
      const skipped = new Set(answers.filter(({ verdict }) => verdict === 'skip').map(({ pair }) => keyOf(pair)));
      const found = await call(
        'mastering.pairs',
        { project, limit: Math.min(MAX_PAGE, ROUND + skipped.size) },
        { signal },
      );
      setAnswers((all) =>
        all.filter(({ pair, verdict }) => verdict === 'skip' || !found.pairs.some((one) => keyOf(one) === keyOf(pair))),
      );
      return { ...found, pairs: found.pairs.filter((pair) => !skipped.has(keyOf(pair))).slice(0, ROUND) };
    },
  });
  const pairs = new Map([...returned, ...(round.data?.pairs ?? [])].map((pair) => [keyOf(pair), pair]));
  const open = [...pairs].filter(([key]) => !answered.has(key)).map(([, pair]) => pair);

  function track(work: Promise<unknown>, onFailure?: () => void): void {
    const settled = work.catch((error: unknown) => {
      showFailure(error);
      onFailure?.();
    });
    saving.current = Promise.all([saving.current, settled]);
  }

  const last = answers.at(-1);
  return {
    round,
    open,
    last,
    answer(verdict) {
      const [pair] = open;
      if (pair === undefined) return;
      track(save(project, pair, verdict), () => setAnswers((all) => all.filter((one) => one.pair !== pair)));
      setAnswers([...answers, { pair, verdict }]);
      setReturned(returned.filter((one) => one !== pair));
    },
    undo() {
      if (last === undefined) return;
      setAnswers(answers.slice(0, -1));
      setReturned([last.pair, ...returned]);
      if (last.verdict !== 'skip')
        track(call('mastering.undo', { project, pair: [last.pair.left.id, last.pair.right.id] }));
    },
    nextRound: () => setRoundNumber(roundNumber + 1),
    saved: () => saving.current,
  };
}
