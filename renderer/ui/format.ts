const whole = new Intl.NumberFormat('en');
const moment = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'short' });

export function formatCount(count: number): string {
  return whole.format(count);
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : nouns}`;
}

export function formatTime(instant: string): string {
  return moment.format(new Date(instant));
}

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return plural(bytes, 'byte');
  // 999.95 kB would round to 1000.0.
  const power = Math.min(4, Math.floor(Math.log10(bytes / 0.99995) / 3));
  return `${(bytes / 1000 ** power).toFixed(1)} ${' kMGT'.charAt(power)}B`;
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 999.5) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 59_950) return `${(milliseconds / 1000).toFixed(1)} s`;
  const seconds = Math.round(milliseconds / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function containsText(text: string, search: string): boolean {
  return text.toLowerCase().includes(search.trim().toLowerCase());
}

/** Messages name the command line's flags in brackets, which mean nothing here. Quoted text is the user's, and stays. */
export function withoutFlags(message: string): string {
  return message.replace(/("(?:[^"\\\n]|\\.)*")| \(--[a-z][^()]*\)/g, '$1');
}

/** The last part of a path of any system. */
export function baseName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? '';
}

/** Works on the text, because parsing would round long numbers and reorder members that are named by numbers. */
export function memberPerLine(json: string): string {
  let depth = 0;
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[,:]\s*/g, (token) => {
    if (token === '{' || token === '[') return ++depth === 1 ? `${token}\n  ` : token;
    if (token === '}' || token === ']') return --depth === 0 ? `\n${token}` : token;
    if (token.startsWith('"')) return token;
    return token.startsWith(',') && depth === 1 ? ',\n  ' : `${token.trim()} `;
  });
}

/** As a file manager sorts: by letter whatever the case, and 2 before 10. */
export const compareNames = new Intl.Collator('en', { numeric: true }).compare;

/** Windows copies a path with quotes around it. */
export function typedPath(typed: string): string {
  return typed.trim().replace(/^"(.*)"$/, '$1');
}
