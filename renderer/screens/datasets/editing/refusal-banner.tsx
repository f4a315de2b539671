import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Banner } from '#renderer/ui/banner.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { plural } from '#renderer/ui/format.ts';
import { showToast } from '#renderer/ui/toasts.ts';
import type { EditQueue } from './use-edit-queue.ts';

type RefusalBannerProps = Readonly<{
  queue: EditQueue;
  onEdit: (rowKey: string, column: string) => boolean | undefined;
}>;

/** Refused values wait in their cells, where the user may have typed past them. */
export function RefusalBanner({ queue, onEdit }: RefusalBannerProps): ReactNode {
  const refused = [...queue.edits.values()].filter(({ refusal }) => refusal !== undefined);
  const [first] = refused;
  if (!first) return null;
  return (
    <Banner
      tone="bad"
      icon={CircleAlert}
      label="Values not saved"
      actions={
        <>
          <Button
            onClick={() =>
              onEdit(first.rowKey, first.column) ||
              showToast('That cell is not near the rows in sight.', { tone: 'warn' })
            }
          >
            Correct
          </Button>
          <Button onClick={() => queue.forget(({ refusal }) => refusal !== undefined)}>Discard</Button>
        </>
      }
    >
      <b>{plural(refused.length, 'value')} not saved.</b> {first.refusal}
    </Banner>
  );
}
