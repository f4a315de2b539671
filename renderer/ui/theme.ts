import { create } from 'zustand';
import { persist } from 'zustand/middleware';

export type Theme = 'system' | 'light' | 'dark';

export const useTheme = create(persist<{ theme: Theme }>(() => ({ theme: 'system' }), { name: 'theme' }));

export function applyTheme(): void {
  document.documentElement.dataset.theme = useTheme.getState().theme;
}

export function setTheme(theme: Theme): void {
  useTheme.setState({ theme });
  applyTheme();
}
