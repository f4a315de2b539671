import { useRef, useState, type ReactNode } from 'react';
import styles from './transform-editor.module.css';

const STORAGE_KEY = 'editor-split';
const MIN_PERCENT = 15;
const MAX_PERCENT = 75;
const keySteps: Readonly<Record<string, number>> = { ArrowUp: -4, ArrowDown: 4 };

type SplitPaneProps = Readonly<{
  top: ReactNode;
  bottom: ReactNode;
  /** The top's share of the height until the user changes it. */
  usualPercent?: number;
  /** Whether the top takes only the height of its content. */
  folded?: boolean;
}>;

export function SplitPane({ top, bottom, usualPercent = 44, folded }: SplitPaneProps): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const [percent, setPercent] = useState(() => Number(localStorage.getItem(STORAGE_KEY)) || usualPercent);

  function resize(wanted: number): void {
    const next = Math.min(MAX_PERCENT, Math.max(MIN_PERCENT, wanted));
    setPercent(next);
    localStorage.setItem(STORAGE_KEY, String(next));
  }

  return (
    <div ref={frame} className={styles.split}>
      <div className={styles.top} style={{ height: folded ? undefined : `${percent}%` }}>
        {top}
      </div>
      <div
        role="separator"
        hidden={folded}
        className={styles.divider}
        tabIndex={0}
        aria-label="Height of the script"
        aria-valuenow={Math.round(percent)}
        aria-valuemin={MIN_PERCENT}
        aria-valuemax={MAX_PERCENT}
        onKeyDown={({ key }) => resize(percent + (keySteps[key] ?? 0))}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={(event) => {
          const box = frame.current?.getBoundingClientRect();
          if (box && event.currentTarget.hasPointerCapture(event.pointerId))
            resize(((event.clientY - box.top) / box.height) * 100);
        }}
      />
      {bottom}
    </div>
  );
}
