import { isAscii, isUtf8 } from 'node:buffer';
import { closeSync, openSync, readSync } from 'node:fs';
import iconv from 'iconv-lite';
import type { ImportPreview } from '#shared/features/import.ts';
import { FileProblem } from '#main/ingest/problems/file-problem.ts';
import { PREVIEW_LENGTH } from '#main/ingest/problems/limits.ts';
import { quoted } from '#main/ingest/problems/wording.ts';
import type { ReadRequest } from '#main/ingest/reader.ts';
import { wideEncoding } from './wide-encoding.ts';

const CHUNK_BYTES = 256 * 1024;
const SAMPLE_BYTES = 32 * 1024;
/** How much text goes into the sample on each side of a byte outside ASCII. */
const CONTEXT_BYTES = 200;

/** The detector knows many more, which no spreadsheet or bank writes and which would only steal close calls. */
const LATIN_ENCODINGS = [
  'windows-1252',
  'windows-1250',
  'windows-1254',
  'windows-1257',
  'ISO-8859-2',
  'cp850',
  'MacRoman',
];
const LEGACY_ENCODINGS = [
  ...LATIN_ENCODINGS,
  'windows-1251',
  'KOI8-R',
  'cp866',
  'windows-1253',
  'windows-1255',
  'windows-1256',
  'cp874',
  'cp932',
  'EUC-JP',
  'GB18030',
  'Big5',
  'cp949',
];
/** A few accents fit several code pages about equally well, and Windows-1252 is by far the most common. */
const WESTERN_MARGIN = 0.006;
/** One or two of its letters and marks are too few for the detector, which reads Hélène as Czech. */
const WESTERN_BYTES = /^[\x80\x92-\x94\x96\xC0-\xFF]{1,2}$/;
/** As in Wp³ywy, which settles the tie the other way. */
const SYMBOL_IN_WORD = /[a-z][\xA1-\xB3\xB9-\xBF]+[a-z]/i;
const DECLARED = /^\s*<\?xml[^>]*encoding=["']([\w-]+)|^\s*<[^]*<meta[^>]*charset=["']?([\w-]+)/i;

export type TextFile = Readonly<{
  encoding: string;
  /** Whether the bytes are valid UTF-8 as they lie, and to be read as such. */
  isUtf8: boolean;
  /** The text from the start, without a byte-order mark. */
  chunks: (onProgress?: (fraction: number) => void) => Generator<string, void>;
  /** For a preview. */
  encodings: () => ImportPreview['encodings'];
  /** To be asked for once the text has been read. */
  notes: () => string[];
}>;

export async function openText(request: ReadRequest): Promise<TextFile> {
  const { size, options, preview } = request;
  const detected = await detectEncoding(request, preview ? PREVIEW_LENGTH : size);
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
  // Readers go over a file's start several times, which in a folder of small files is all of it.
  const whole =
    valid && request.bytes && size <= CHUNK_BYTES ? request.bytes.toString().replace(/^\uFEFF/, '') : undefined;
  return {
    encoding,
    isUtf8: valid,
    *chunks(onProgress) {
      if (whole !== undefined) return yield* [whole];
      const decoder = iconv.getDecoder(encoding);
      let bytesRead = 0;
      for (const bytes of byteChunks(request)) {
        yield checked(decoder.write(bytes));
        onProgress?.((bytesRead += bytes.length) / size);
      }
      yield checked(decoder.end() ?? '');
    },
    encodings() {
      const { sample } = detected;
      if (!preview || sample === undefined) return undefined;
      const first = sample.findIndex((byte) => byte > 127);
      const excerpt = (name: string): string =>
        iconv.decode(sample.subarray(Math.max(0, first - 12), first + 40), name).split('\n')[0] ?? '';
      return [...new Set([detected.encoding, 'UTF-8', ...LEGACY_ENCODINGS])].map((name) => ({
        name,
        sample: excerpt(name),
      }));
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
export function* byteChunks({
  path,
  size,
  bytes,
}: Pick<ReadRequest, 'path' | 'size' | 'bytes'>): Generator<Buffer, void> {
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

/** A file's head may be plain ASCII and the detector is slow, so it is shown only the text around other bytes. */
async function detectEncoding(
  request: ReadRequest,
  limit: number,
): Promise<Readonly<{ encoding: string; isUtf8: boolean; sample?: Buffer }>> {
  let sample = '';
  let declared: string | undefined;
  let valid = true;
  let bytesRead = 0;
  let unfinished = Buffer.alloc(0);
  for (const chunk of byteChunks(request)) {
    const wide = bytesRead === 0 && wideEncoding(chunk);
    if (wide) return { encoding: wide, isUtf8: false };
    if (bytesRead === 0)
      declared = DECLARED.exec(chunk.toString('latin1', 0, 2048))
        ?.slice(1)
        .find(Boolean);
    bytesRead += chunk.length;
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
  const isDeclared = declared !== undefined && !/^utf/i.test(declared) && iconv.encodingExists(declared);
  // Files labelled Latin-1 are Windows-1252 in practice, which adds the euro sign and curly quotes.
  const encoding = isDeclared
    ? String(declared).replace(/^iso-8859-1$/i, 'windows-1252')
    : await likeliestEncoding(bytes);
  return { encoding, isUtf8: false, sample: bytes };
}

async function likeliestEncoding(bytes: Buffer): Promise<string> {
  // One stray byte rules UTF-8 out for the detector, which would then garble every other accent.
  const foreign = bytes.toString().match(/[^\p{ASCII}]/gu) ?? [];
  if (foreign.filter((character) => character === '\uFFFD').length * 4 < foreign.length) return 'UTF-8';
  const text = bytes.toString('latin1');
  // In any other script, bytes outside ASCII come in runs.
  const hasRuns = /[\x80-\xFF](?:[\x80-\xFF]|[@-~][\x80-\xFF][@-~](?![a-z]))/.test(text);
  if (!hasRuns && WESTERN_BYTES.test([...new Set(text.match(/[\x80-\xFF]/g))].join(''))) return 'windows-1252';
  const { detectAll } = await import('jschardet');
  const detectEncodings = hasRuns ? LEGACY_ENCODINGS : LATIN_ENCODINGS;
  const matches = detectAll(bytes, { minimumThreshold: 0, detectEncodings });
  const close = matches.filter(({ confidence }) => confidence >= (matches[0]?.confidence ?? 0) - WESTERN_MARGIN);
  const names = close.flatMap(({ encoding }) =>
    LEGACY_ENCODINGS.filter((name) => name.toLowerCase() === encoding?.toLowerCase()),
  );
  const isWestern = names.includes('windows-1252') && !SYMBOL_IN_WORD.test(text);
  return isWestern ? 'windows-1252' : (names[0] ?? 'windows-1252');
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
