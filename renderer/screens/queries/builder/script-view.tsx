import type { ReactNode } from 'react';
import { keywords, tokenize, type Token } from '#shared/language/tokens.ts';
import styles from './builder.module.css';

function colourOf({ kind, text }: Token, next: Token | undefined): string | undefined {
  if (kind === 'string' || kind === 'number') return kind;
  if (kind === 'quoted-name') return 'name';
  if (kind !== 'word') return undefined;
  return keywords.has(text.toUpperCase()) ? 'keyword' : next?.text === '(' ? 'function' : undefined;
}

/** A script to read, coloured as the editor would, without loading the editor. */
export function ScriptView({ label, script }: { label: string; script: string }): ReactNode {
  const tokens = tokenize(script);
  return (
    <pre className={styles.script} role="group" aria-label={label} tabIndex={0}>
      {tokens.map((token, index) => {
        const colour = colourOf(token, tokens[index + 1]);
        return (
          <span key={index} style={{ color: colour && `var(--syntax-${colour})` }}>
            {script.slice(tokens[index - 1]?.to ?? 0, token.to)}
          </span>
        );
      })}
    </pre>
  );
}
