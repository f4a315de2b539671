const forbidden = process.platform === 'win32' ? /[\p{Cc}/\\<>:"|?*]/gu : /[\p{Cc}/]/gu;

/** A name, such as a dataset's, as the name of one file: it cannot lead into another folder. */
export function safeFileName(name: string): string {
  return /^\.*$/.test(name) ? 'untitled' : name.replace(forbidden, '_');
}
