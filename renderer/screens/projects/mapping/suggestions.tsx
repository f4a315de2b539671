import { ArrowRight, Check, CheckCheck, Lightbulb, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { FailureNote, Spinner } from '#renderer/ui/feedback.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Spacer } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import { attempt, offerUndo } from '#renderer/ui/toasts.ts';
import type { Suggestion } from '#shared/features/projects.ts';
import type { ProjectDetail } from '#shared/model.ts';
import styles from '../projects.module.css';
import { editSchema } from './schema-edit.ts';

function accept(project: string, suggestions: Suggestion[]): void {
  const [only] = suggestions;
  const message =
    only && suggestions.length === 1
      ? `Mapped ${only.from} to ${only.to}`
      : `Accepted ${plural(suggestions.length, 'suggestion')}`;
  attempt(editSchema(project, message, () => call('project.acceptSuggestions', { project, suggestions })));
}

async function dismiss(project: string, { from, to }: Suggestion): Promise<void> {
  const mark = (dismissed: boolean): Promise<null> =>
    call('project.dismissSuggestion', { project, from, to, dismissed });
  await mark(true);
  offerUndo(`Kept ${from} apart from ${to}`, () => mark(false));
}

/** For the status bar, while there is no suggestion to show. */
export function SuggestionStatus({ project }: { project: string }): ReactNode {
  const { data, isPending } = useCommand('project.suggestions', { project });
  if (data?.length === 0) return <span>No suggestions</span>;
  return (
    isPending && (
      <span className={list.inline}>
        <Spinner /> Looking for suggestions
      </span>
    )
  );
}

export function Suggestions({ project: { name: project, unifiedAttributes } }: { project: ProjectDetail }): ReactNode {
  const query = useCommand('project.suggestions', { project });
  if (query.isError) return <FailureNote failure={failureOf(query.error)} />;
  // An accepted suggestion is hidden at once, without waiting for the next response.
  const names = new Set(unifiedAttributes.map(({ name }) => name));
  const suggestions = query.data?.filter(({ from, to }) => names.has(from) && names.has(to)) ?? [];
  if (suggestions.length === 0) return null;
  return (
    <section className={styles.suggestions} aria-label="Suggestions">
      <header>
        <Lightbulb />
        <h2>{plural(suggestions.length, 'suggestion')}</h2>
        <Spacer />
        {suggestions.length > 1 && (
          <Button icon={CheckCheck} onClick={() => accept(project, suggestions)}>
            Accept all
          </Button>
        )}
      </header>
      <ul>
        {suggestions.map((suggestion) => {
          const { from, to, inputs, evidence } = suggestion;
          return (
            <li key={from}>
              <div>
                <p className={list.inline}>
                  <b className={list.text}>{from}</b>
                  <small className={list.quiet} title={inputs.join('\n')}>
                    in {inputs.length === 1 ? inputs[0] : plural(inputs.length, 'input')}
                  </small>
                  <ArrowRight />
                  <b className={list.text}>{to}</b>
                </p>
                <small>{evidence.join('. ')}.</small>
              </div>
              <Button
                variant="ghost"
                icon={Check}
                aria-label={`Accept ${from} to ${to}`}
                onClick={() => accept(project, [suggestion])}
              >
                Accept
              </Button>
              <IconButton
                icon={X}
                label={`Dismiss ${from} to ${to}`}
                onClick={() => attempt(dismiss(project, suggestion))}
              />
            </li>
          );
        })}
      </ul>
    </section>
  );
}
