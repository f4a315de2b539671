import type { ReactNode } from 'react';
import {
  evidenceRows,
  explainScore,
  formatChance,
  formatWeight,
  type ReviewPair,
  type ReviewPairs,
} from '#shared/features/mastering.ts';
import { WHOLE_RECORD, type Evidence } from '#shared/features/matching.ts';
import styles from './mastering.module.css';
import { Origin, Value } from './parts.tsx';

/** Evidence of so many bits fills its half of the bar. */
const FULL_WEIGHT = 12;

export function PairView({ review, pair }: { review: ReviewPairs; pair: ReviewPair }): ReactNode {
  const { left, right, probability, evidence } = pair;
  return (
    <div className={styles.pair}>
      <header>
        <h2>{formatChance(probability)} likely to match</h2>
        <p>
          {left.cluster === right.cluster ? 'The last run put them in one cluster.' : 'The last run kept them apart.'}
        </p>
      </header>
      <table className={styles.table}>
        <thead>
          <tr>
            <th>Attribute</th>
            <th>
              <Origin record={left} />
            </th>
            <th>
              <Origin record={right} />
            </th>
            <th>Evidence</th>
          </tr>
        </thead>
        <tbody>
          {evidenceRows(review.attributes, pair).map((attribute, index) => {
            const reason = evidence.find((one) => one.attribute === attribute);
            const [a, b] = [left.values[index], right.values[index]];
            return (
              <tr key={attribute} className={reason ? undefined : styles.quiet}>
                <th scope="row">{attribute ?? WHOLE_RECORD}</th>
                <td>{attribute !== null && <Value value={a} against={reason && b} />}</td>
                <td>{attribute !== null && <Value value={b} against={reason && a} />}</td>
                <td>{reason ? <Reason {...reason} /> : 'Not compared'}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
      <p>{explainScore(pair, review.priorWeight)}</p>
    </div>
  );
}

function Reason({ level, weight }: Evidence): ReactNode {
  if (level === null) return <span className={styles.quiet}>A value is missing</span>;
  const width = `${Math.min(1, Math.abs(weight) / FULL_WEIGHT) * 50}%`;
  return (
    <span
      className={styles.reason}
      title={`Evidence ${weight < 0 ? 'against' : 'for'} a match. Each point doubles or halves the odds.`}
    >
      <span>{level}</span>
      <span className={styles.bar}>
        <span data-against={weight < 0} style={{ width }} />
      </span>
      <b>{formatWeight(weight)}</b>
    </span>
  );
}
