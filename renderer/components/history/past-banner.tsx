import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import { Banner } from '#renderer/ui/banner.tsx';
import { Button } from '#renderer/ui/button.tsx';
import type { WriteEntry } from '#shared/features/history.ts';
import { RestoreButton } from './restore-button.tsx';
import { byline } from './write-text.tsx';

type PastBannerProps = Readonly<{ write: WriteEntry; canRestore: boolean; onLeave: () => void }>;

export function PastBanner({ write, canRestore, onLeave }: PastBannerProps): ReactNode {
  return (
    <Banner
      tone="warn"
      icon={History}
      label="Earlier state"
      actions={
        <>
          {canRestore && <RestoreButton write={write} onRestored={onLeave} />}
          <Button onClick={onLeave}>Back to latest</Button>
        </>
      }
    >
      <b>As of write {write.writeIndex}, read-only.</b> {write.summary} · {byline(write)}
    </Banner>
  );
}
