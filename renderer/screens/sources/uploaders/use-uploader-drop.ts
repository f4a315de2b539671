import { useState, type DragEvent, type HTMLAttributes } from 'react';
import { host } from '#renderer/api/connection.ts';
import { hasRights } from '#renderer/api/rights.ts';
import { importFiles } from '#renderer/navigation/actions.ts';
import type { Uploader } from '#shared/features/dataflows.ts';
import type { FileRef } from '#shared/features/import.ts';

type Target = Pick<Uploader, 'name' | 'dataset'>;

export function uploadThrough({ name, dataset }: Target, files: Promise<FileRef[]> = host().pickFiles()): void {
  importFiles(files, { dataset, uploader: name });
}

/** The props that make an element take files for an uploader. `data-takes-drops` says whether some are over it. */
export function useUploaderDrop(
  uploader: Target,
): HTMLAttributes<HTMLElement> & { 'data-takes-drops': 'over' | 'idle' } {
  const [over, setOver] = useState(false);
  const hasFiles = ({ dataTransfer }: DragEvent): boolean => dataTransfer.types.includes('Files');
  return {
    'data-takes-drops': over ? 'over' : 'idle',
    onDragOver: (event) => setOver(hasFiles(event) && hasRights('curator')),
    onDragLeave: () => setOver(false),
    onDrop(event) {
      setOver(false);
      if (!hasFiles(event) || !hasRights('curator')) return;
      event.preventDefault();
      uploadThrough(uploader, host().adoptFiles([...event.dataTransfer.files]));
    },
  };
}
