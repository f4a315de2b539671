import { isAscii, isUtf8 } from 'node:buffer';
import { closeSync, openSync, readSync } from 'node:fs';
import { analyse } from 'chardet';
import iconv from 'iconv-lite';
import { FileProblem } from '#main/ingest/problems/file-problem.ts';
import { PREVIEW_LENGTH } from '#main/ingest/problems/limits.ts';
import { quoted } from '#main/ingest/problems/wording.ts';
import type { ReadRequest } from '#main/ingest/reader.ts';
import { wideEncoding } from './wide-encoding.ts';

const CHUNK_BYTES = 256 * 1024;
const SAMPLE_BYTES = 32 * 1024;
/** How much text goes into the sample on each side of a byte outside ASCII. */
const CONTEXT_BYTES = 200;

type OnBytes = (bytes: Buffer) => void;

export type TextFile = Readonly<{
  encoding: string;
  /** Whether the bytes are valid UTF-8 as they lie, and to be read as such. */
  isUtf8: boolean;
  /** The text from the start, without a byte-order mark. */
  chunks: (onProgress?: (fraction: number) => void) => Generator<string, void>;
  /** To be asked for once the text has been read. */
  notes: () => string[];
}>;

/** Finding that a file is UTF-8 takes a look at all its bytes, which `onBytes` can share. */
export function openText(request: ReadRequest, onBytes?: OnBytes): TextFile {
  const { size, options, preview } = request;
  const detected = detectEncoding(request, preview ? PREVIEW_LENGTH : size, onBytes);
  const encoding = options.encoding ?? detected.encoding;
  if (!iconv.encodingExists(encoding)) {
    throw new FileProblem(`there is no encoding named ${quoted(encoding)}`, 'Try UTF-8, windows-1252 or UTF-16LE.');
  }
  const valid = detected.isUtf8 && /^utf-?8$/i.test(encoding);
  const chosen = options.encoding !== undefined;
  let garbled: string | undefined;
  const checked = (text: string): string => {
    const at = valid || garbled ? -1 : text.indexOf('\uFFFD');
    if (at < 0) return text;
    garbled = quoted(text.slice(Math.max(0, at - 20), at + 20));
    if (encoding !== 'UTF-8' || chosen) return text;
    throw new FileProblem(
      `it is UTF-8 in part, but not at ${garbled}`,
      'It may be cut short or mix encodings. Choose an encoding (--encoding) to import it all the same.',
    );
  };
  return {
    encoding,
    isUtf8: valid,
    *chunks(onProgress) {
      const decoder = iconv.getDecoder(encoding);
      let bytesRead = 0;
      for (const bytes of byteChunks(request)) {
        yield checked(decoder.write(bytes));
        onProgress?.((bytesRead += bytes.length) / size);
      }
      yield checked(decoder.end() ?? '');
    },
    notes: () => [
      ...(chosen || encoding.startsWith('UTF')
        ? []
        : [`Read the text as ${encoding}. If letters look wrong, choose another encoding.`]),
      ...(garbled ? [`Bytes that are not valid ${encoding} appear as \uFFFD, first at ${garbled}.`] : []),
    ],
  };
}

/** A chunk is overwritten by the next. */
function* byteChunks({ path, size, bytes }: ReadRequest): Generator<Buffer, void> {
  if (bytes) {
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
    return;
  }
  const file = openSync(path, 'r');
  try {
    const buffer = Buffer.allocUnsafe(Math.min(size, CHUNK_BYTES));
    for (let length; (length = readSync(file, buffer)) > 0;) yield buffer.subarray(0, length);
  } finally {
    closeSync(file);
  }
}

/** A file's head may be plain ASCII and chardet is slow, so it is shown only the text around other bytes. */
function detectEncoding(
  request: ReadRequest,
  limit: number,
  onBytes?: OnBytes,
): Readonly<{ encoding: string; isUtf8: boolean }> {
  let sample = '';
  let valid = true;
  let bytesRead = 0;
  let unfinished = Buffer.alloc(0);
  for (const chunk of byteChunks(request)) {
    const wide = bytesRead === 0 && wideEncoding(chunk);
    if (wide) return { encoding: wide, isUtf8: false };
    bytesRead += chunk.length;
    onBytes?.(chunk);
    if (unfinished.length > 0 || !isAscii(chunk)) {
      const bytes = Buffer.concat([unfinished, chunk]);
      const end = lastCharacterStart(bytes);
      unfinished = bytes.subarray(end);
      valid &&= isUtf8(bytes.subarray(0, end));
      if (sample.length < SAMPLE_BYTES) sample += foreignText(bytes.subarray(0, end));
    }
    if ((!valid && sample.length >= SAMPLE_BYTES) || bytesRead > limit) break;
  }
  if (valid && (bytesRead > limit || isUtf8(unfinished))) return { encoding: 'UTF-8', isUtf8: true };
  // All is UTF-8 but the last character, which was cut.
  if (valid && sample !== '') return { encoding: 'UTF-8', isUtf8: false };
  const bytes = Buffer.concat([Buffer.from(sample.slice(0, SAMPLE_BYTES), 'latin1'), unfinished]);
  const name = analyse(bytes).find((match) => match.name !== 'ASCII' && iconv.encodingExists(match.name))?.name;
  // Files labelled Latin-1 are Windows-1252 in practice, which adds the euro sign and curly quotes.
  return { encoding: name === undefined || name === 'ISO-8859-1' ? 'windows-1252' : name, isUtf8: false };
}

/** Where a UTF-8 character starts that the next chunk may finish. */
function lastCharacterStart(bytes: Buffer): number {
  const tail = bytes.subarray(-3);
  const lead = tail.findLastIndex((byte) => byte >= 0xc0);
  return lead < 0 ? bytes.length : bytes.length - tail.length + lead;
}

function foreignText(bytes: Buffer): string {
  const lines = bytes.toString('latin1').split(/[\r\n]/);
  return lines
    .map((line) => {
      const first = line.search(/[\x80-\xFF]/);
      return first < 0 ? '' : `${line.slice(Math.max(0, first - CONTEXT_BYTES), first + 5 * CONTEXT_BYTES)}\n`;
    })
    .join('');
}
