/** Why the window cannot show the app. */
export type PageFailure = Readonly<{ title: string; text: string }>;

/** Each is a link to /<action>, which the host follows in the page's place. */
export const screenActions = {
  retry: 'Try again',
  'open-workspace': 'Open another workspace…',
  'show-log': 'Show the log file',
} as const;
export type ScreenAction = keyof typeof screenActions;

const STYLE = `
  :root { color-scheme: light dark; font: 13px/1.5 system-ui, sans-serif; }
  body { display: grid; place-items: center; height: 100vh; margin: 0; text-align: center;
    background: light-dark(#ffffff, #18191c); color: light-dark(#1c1d22, #e8e9ec); }
  main { max-width: 480px; }
  h1 { margin: 0; font-size: 20px; font-weight: 600; }
  p { margin: 8px 0 20px; overflow-wrap: anywhere; color: light-dark(#4d505a, #b4b7c0); }
  nav { display: flex; justify-content: center; gap: 8px; }
  a { padding: 4px 12px; border: 1px solid light-dark(#d4d4d2, #3b3d44); border-radius: 6px; outline-offset: 2px;
    color: inherit; font-weight: 500; text-decoration: none; }
  a:first-child { border-color: transparent; background: light-dark(#3b55d4, #4f65dd); color: #ffffff; }`;

function asHtml(text: string): string {
  return text.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

/** It has no script and needs no file, because those may be what has failed. */
export function errorScreen({ title, text }: PageFailure): string {
  const links = Object.entries(screenActions).map(([action, label]) => `<a href="/${action}">${label}</a>`);
  return `<!doctype html><html lang="en"><meta charset="utf-8"><title>Colophon</title><style>${STYLE}</style>
    <main><h1>${asHtml(title)}</h1><p>${asHtml(text)}</p><nav>${links.join('')}</nav></main></html>`;
}
