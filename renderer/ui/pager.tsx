import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from './button.tsx';
import { formatCount } from './format.ts';
import list from './list.module.css';

type PagerProps = Readonly<{ offset: number; size: number; total: number; onChange: (offset: number) => void }>;

export function Pager({ offset, size, total, onChange }: PagerProps): ReactNode {
  const end = Math.min(offset + size, total);
  return (
    <>
      <span role="status" className={list.quiet}>
        {total > 0 && `${formatCount(offset + 1)}–${formatCount(end)} of ${formatCount(total)}`}
      </span>
      <IconButton
        icon={ChevronLeft}
        label="Previous page"
        data-repeats
        disabled={offset === 0}
        onClick={() => onChange(offset - size)}
      />
      <IconButton
        icon={ChevronRight}
        label="Next page"
        data-repeats
        disabled={end >= total}
        onClick={() => onChange(end)}
      />
    </>
  );
}
