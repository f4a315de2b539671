import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState } from '#renderer/ui/feedback.tsx';
import { SearchInput } from '#renderer/ui/fields.tsx';
import { MAX_SEARCH_LENGTH } from '#shared/features/search.ts';
import styles from './search.module.css';

type SearchProps = Readonly<{ search: string; onChange: (search: string) => void }>;

export function SearchBox({ label, search, onChange }: SearchProps & { label: string }): ReactNode {
  return (
    <span className={styles.box}>
      <SearchInput
        label={label}
        placeholder="Name, description or key=value"
        maxLength={MAX_SEARCH_LENGTH}
        value={search}
        onChange={onChange}
      />
    </span>
  );
}

export function NoMatches({ title, onChange }: Pick<SearchProps, 'onChange'> & { title: string }): ReactNode {
  return (
    <EmptyState
      icon={SearchX}
      title={title}
      text={
        'The search looks at names, descriptions, tags and properties. For a whole value, type owner=finance, privacy=P3 or tag="year end".'
      }
    >
      <Button onClick={() => onChange('')}>Clear search</Button>
    </EmptyState>
  );
}
