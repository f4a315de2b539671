import { Plus, X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { Button } from '#renderer/ui/button.tsx';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { Badge } from '#renderer/ui/feedback.tsx';
import { TextField } from '#renderer/ui/fields.tsx';
import { containsText, plural } from '#renderer/ui/format.ts';
import type { DatasetSummary } from '#shared/model.ts';
import styles from './datasets.module.css';

const SHOWN_TAGS = 2;
const MAX_OFFERED = 12;

export function TagList({ tags }: { tags: readonly string[] }): ReactNode {
  if (tags.length === 0) return null;
  return (
    <span className={styles.tags} title={tags.join(', ')}>
      {tags.slice(0, SHOWN_TAGS).map((tag) => (
        <Badge key={tag} tone="accent">
          {tag}
        </Badge>
      ))}
      {tags.length > SHOWN_TAGS && <Badge>+{tags.length - SHOWN_TAGS}</Badge>}
    </span>
  );
}

/** Edits the tags that all the datasets share, and leaves each one's others alone. */
export function TagsDialog({
  datasets,
  onClose,
}: {
  datasets: readonly DatasetSummary[];
  onClose: () => void;
}): ReactNode {
  const [first] = datasets;
  const shared = first?.tags.filter((tag) => datasets.every(({ tags }) => tags.includes(tag))) ?? [];
  const [tags, setTags] = useState(shared);
  const [text, setText] = useState('');
  const inUse = new Set(useCommand('dataset.list', {}).data?.flatMap((dataset) => dataset.tags));
  const offered = [...inUse].filter((tag) => !tags.includes(tag) && containsText(tag, text)).slice(0, MAX_OFFERED);
  const withTag = (tag: string): string[] => [...new Set([...tags, tag.trim()])].filter(Boolean);

  function add(tag: string): void {
    setTags(withTag(tag));
    setText('');
  }

  async function save(): Promise<void> {
    for (const { name, tags: own } of datasets) {
      const kept = own.filter((tag) => !shared.includes(tag));
      await call('dataset.setTags', { dataset: name, tags: [...new Set([...kept, ...withTag(text)])] });
    }
  }

  return (
    <FormDialog
      title={`Tags of ${datasets.length === 1 ? first?.name : plural(datasets.length, 'dataset')}`}
      submitLabel="Save"
      canSubmit
      onSubmit={save}
      onClose={onClose}
    >
      <TextField
        label="Add a tag"
        placeholder="Type a tag and press Enter"
        value={text}
        onChange={setText}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || text.trim() === '') return;
          event.preventDefault();
          add(text);
        }}
      />
      {tags.length + offered.length > 0 && (
        <div className={styles.tagChoices}>
          {tags.map((tag) => (
            <Button
              key={tag}
              aria-pressed
              aria-label={tag}
              title="Remove this tag"
              onClick={() => setTags(tags.filter((other) => other !== tag))}
            >
              {tag} <X />
            </Button>
          ))}
          {offered.map((tag) => (
            <Button
              key={tag}
              variant="ghost"
              icon={Plus}
              aria-pressed={false}
              title="Add this tag"
              onClick={() => add(tag)}
            >
              {tag}
            </Button>
          ))}
        </div>
      )}
    </FormDialog>
  );
}
