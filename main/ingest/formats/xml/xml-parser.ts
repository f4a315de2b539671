import { Parser } from 'saxen';

const ENTITIES: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

export type Attributes = Readonly<Record<string, string | undefined>>;

/** Names come without their namespace prefix. Attribute values are raw: see `decodeXml`. */
export type XmlVisitor = Readonly<{
  open: (name: string, attributes: () => Attributes) => void;
  close?: (name: string) => void;
  text?: (text: string) => void;
  /** Elements that come in great numbers are offered whole to `read`, which spares the parser those that it accepts by giving their end.
   * `isEscaped` is false where none of the text needs decoding. */
  shortcut?: Readonly<{ end: string; read: (xml: string, from: number, isEscaped: boolean) => number | undefined }>;
  /** Called after each stretch of the part. Reading stops once it returns true. */
  advance?: (fraction: number) => boolean;
}>;

export function parserFor({ open, close, text }: XmlVisitor): Parser {
  const local = (name: string): string => name.slice(name.indexOf(':') + 1);
  return new Parser()
    .on('openTag', (name, attributes) => open(local(name), attributes))
    .on('closeTag', (name) => close?.(local(name)))
    .on('text', (raw) => text?.(decodeXml(raw)))
    .on('cdata', (raw) => text?.(raw))
    .on('error', (error) => {
      throw error;
    });
}

/** saxen's own decoder garbles characters beyond U+FFFF, such as emoji, and leaves CRLF where XML reads LF. */
export function decodeXml(raw: string): string {
  if (!raw.includes('&') && !raw.includes('\r')) return raw;
  return raw.replace(/&#(x?[\da-f]+);|&(\w+);|\r\n?/gi, (match, code?: string, name?: string) => {
    if (code !== undefined) return String.fromCodePoint(Number(`0${code}`));
    return name === undefined ? '\n' : (ENTITIES[name] ?? match);
  });
}
