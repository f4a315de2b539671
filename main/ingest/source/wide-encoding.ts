/** In hexadecimal: a byte-order mark, or ASCII with a zero in every other byte. */
const STARTS = [
  ['UTF-32LE', /^fffe0000/],
  ['UTF-32BE', /^0000feff/],
  ['UTF-16LE', /^(?:fffe|(?:(?!00)..00){3})/],
  ['UTF-16BE', /^(?:feff|(?:00(?!00)..){3})/],
] as const;

/** The encodings whose zero bytes would otherwise pass for binary data, or for valid UTF-8. */
export function wideEncoding(head: Buffer): string | undefined {
  const start = head.toString('hex', 0, 6);
  return STARTS.find(([, pattern]) => pattern.test(start))?.[0];
}
