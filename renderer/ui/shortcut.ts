import { useEffect, useEffectEvent } from 'react';

const isMac = navigator.userAgent.includes('Mac');

/** How Ctrl or Command plus `key` is written on this system. */
export function shortcutLabel(key: string): string {
  return isMac ? `⌘${key === 'Enter' ? '↵' : key}` : `Ctrl ${key}`;
}

/** Whether Ctrl or Command alone is held, and no control has used the press. */
export function isShortcut(event: KeyboardEvent): boolean {
  return (isMac ? event.metaKey : event.ctrlKey) && !event.altKey && !event.shiftKey && !event.defaultPrevented;
}

/** Whether the press belongs to a shortcut or to the menu bar. AltGr, and Option on a Mac, type characters. */
export function isModified(event: KeyboardEvent): boolean {
  return (event.ctrlKey || event.metaKey || (event.altKey && !isMac)) && !event.getModifierState('AltGraph');
}

/** Listens for Ctrl or Command plus one of the keys, unless a control has used the press or a dialog is open. */
export function useShortcuts(actions: Readonly<Record<string, () => void>>): void {
  useKeyDown((event) => {
    if (!isShortcut(event)) return;
    const action = actions[event.key.toLowerCase()];
    if (!action || isDialogOpen()) return;
    if (event.key === 'z' && isTextField(event.target)) return;
    event.preventDefault();
    action();
  });
}

/** Listens for keys without a modifier, a letter by its capital, unless a field, a menu or a dialog takes them. */
export function useKeys(actions: Readonly<Record<string, () => void>>): void {
  useKeyDown((event) => {
    const { key, target } = event;
    const action = actions[key.length === 1 ? key.toUpperCase() : key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    const ownKeys = `select, [role=dialog]${key === 'Enter' ? ', a, button' : ''}`;
    if (isTextField(target) || (target instanceof Element && target.closest(ownKeys))) return;
    if (isDialogOpen() || document.querySelector('[role=menu]')) return;
    event.preventDefault();
    // Auto-repeat is ignored, so that a held key cannot label rows that the user has not seen.
    if (!event.repeat || key.startsWith('Arrow')) action();
  });
}

function useKeyDown(handle: (event: KeyboardEvent) => void): void {
  const onKeyDown = useEffectEvent(handle);
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKeyDown(event);
    window.addEventListener('keydown', listener);
    return () => window.removeEventListener('keydown', listener);
  }, []);
}

export function isTextField(target: EventTarget | null): boolean {
  return target instanceof HTMLElement && target.matches('input:not([type=checkbox]), textarea, [contenteditable]');
}

export function isDialogOpen(): boolean {
  return document.querySelector('[data-modal]') !== null;
}
