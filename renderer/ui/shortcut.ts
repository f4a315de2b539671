import { useEffect, useEffectEvent } from 'react';

const isMac = navigator.userAgent.includes('Mac');

/** How Ctrl or Command plus `key` is written on this system. */
export function shortcutLabel(key: string): string {
  return isMac ? `⌘${key === 'Enter' ? '↵' : key}` : `Ctrl ${key}`;
}

/** Listens for Ctrl or Command plus one of the keys, unless a control has used the press or a dialog is open. */
export function useShortcuts(actions: Readonly<Record<string, () => void>>): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (!(isMac ? event.metaKey : event.ctrlKey) || event.altKey || event.shiftKey || event.defaultPrevented) return;
    const action = actions[event.key.toLowerCase()];
    if (!action || document.querySelector('[data-modal]')) return;
    if (event.key === 'z' && isTextField(event.target)) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKeyDown(event);
    window.addEventListener('keydown', listener);
    return () => window.removeEventListener('keydown', listener);
  }, []);
}

export function isTextField(target: EventTarget | null): boolean {
  return target instanceof HTMLElement && target.matches('input:not([type=checkbox]), textarea, [contenteditable]');
}
