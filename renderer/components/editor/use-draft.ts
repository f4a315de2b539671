import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { call } from '#renderer/api/connection.ts';
import { hasRights } from '#renderer/api/rights.ts';
import { attempt } from '#renderer/ui/toasts.ts';

const SAVE_DELAY = 250;

export type Draft = Readonly<{
  /** The draft as it was when the screen opened. */
  stored: UseQueryResult<string | null>;
  script: string;
  /** Whether the script differs from the saved one. */
  dirty: boolean;
  /** Whether what was typed is still on its way to the disk. */
  storing: boolean;
  edit: (script: string) => void;
  /** Stores what was typed now, without waiting for a pause. */
  flush: () => Promise<void>;
}>;

/** The text in the editor, kept across restarts. Without a draft it follows `saved`. */
export function useDraft(project: string | null, saved: string, inputScript?: number): Draft {
  const stored = useQuery({
    queryKey: ['draft', project, inputScript],
    queryFn: () => call('draft.get', { project, inputScript }),
    gcTime: 0,
  });
  // Undefined until the user types; null once the text is the saved script again.
  const [edited, setEdited] = useState<string | null>();
  const [lastStored, setLastStored] = useState<string | null>();
  const unsent = useRef<string | null>(undefined);
  // The editor reads every line end as a line feed, and offsets must agree with it.
  const savedText = saved.replace(/\r\n?/g, '\n');
  const draft = edited === undefined ? stored.data : edited;
  if (draft === savedText && project !== null) {
    setEdited(null);
  }

  async function flush(): Promise<void> {
    const script = unsent.current;
    // An analyst may try out a change to a project's script, but it is kept nowhere.
    if (script === undefined || (project !== null && !hasRights('curator'))) return;
    unsent.current = undefined;
    await call('draft.save', { project, inputScript, script }).catch((error: unknown) => {
      // The next flush tries again, unless there is newer text by then.
      if (unsent.current === undefined) unsent.current = script;
      throw error;
    });
    setLastStored(script);
  }

  const flushNow = useEffectEvent(() => attempt(flush()));
  useEffect(() => {
    if (edited === undefined) return undefined;
    unsent.current = edited;
    const timer = setTimeout(() => flushNow(), SAVE_DELAY);
    return () => clearTimeout(timer);
  }, [edited]);
  useEffect(() => {
    const onLeave = (): void => flushNow();
    window.addEventListener('pagehide', onLeave);
    return () => {
      window.removeEventListener('pagehide', onLeave);
      onLeave();
    };
  }, []);

  const script = draft ?? savedText;
  return { stored, script, dirty: script !== savedText, storing: edited !== lastStored, edit: setEdited, flush };
}
