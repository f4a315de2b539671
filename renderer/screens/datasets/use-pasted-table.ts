import { useEffect } from 'react';
import { call } from '#renderer/api/connection.ts';
import { asCurator, importFiles } from '#renderer/navigation/actions.ts';
import { isDialogOpen } from '#renderer/ui/shortcut.ts';

/** Opens the import dialog on a table that is pasted anywhere but into a field. */
export function usePastedTable(): void {
  useEffect(() => {
    const paste = (event: ClipboardEvent): void => {
      const text = event.clipboardData?.getData('text/plain') ?? '';
      const isTyping =
        event.target instanceof Element && event.target.closest('input, textarea, [contenteditable]') !== null;
      if (isTyping || isDialogOpen() || !/[\t\r\n]/.test(text.trim())) return;
      event.preventDefault();
      asCurator(() => importFiles(call('import.paste', { text }).then((file) => [file])))();
    };
    window.addEventListener('paste', paste);
    return () => window.removeEventListener('paste', paste);
  }, []);
}
