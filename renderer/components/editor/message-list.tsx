import { CircleAlert, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Problem, Span } from '#shared/errors.ts';
import type { Finding } from '#shared/view.ts';
import { fixFor, type Fix } from './fixes.ts';
import styles from './transform-editor.module.css';

type MessageListProps = Readonly<{
  script: string;
  messages: readonly (Finding & Partial<Pick<Problem, 'severity' | 'hint'>>)[];
  onSelect: (span: Span) => void;
  /** Absent while the messages are about an earlier text. */
  onFix?: (fix: Fix) => void;
}>;

/** A script's problems and findings. A click leads to the text that one is about. */
export function MessageList({ script, messages, onSelect, onFix }: MessageListProps): ReactNode {
  if (messages.length === 0) return null;
  return (
    <ul className={styles.messages} aria-label="Problems">
      {messages.map(({ severity, span, message, hint }, index) => {
        const fix = onFix && span && fixFor(script, { span, message, hint });
        return (
          <li key={index} data-severity={severity}>
            <button type="button" disabled={!span} onClick={() => span && onSelect(span)}>
              {severity === 'error' ? <CircleAlert /> : <TriangleAlert />}
              <span>
                {message} <i>{hint}</i>
              </span>
              {span && <small>Line {script.slice(0, span.from).split('\n').length}</small>}
            </button>
            {fix && (
              <button type="button" className={styles.fix} onClick={() => onFix(fix)}>
                {fix.label}
              </button>
            )}
          </li>
        );
      })}
    </ul>
  );
}
