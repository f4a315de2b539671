import { createReadStream } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { constants, crc32, createInflateRaw } from 'node:zlib';
import type { Parser } from 'saxen';
import { fromBufferPromise, openPromise, type Entry, type ZipFile } from 'yauzl';
import { COPY_AGAIN, FileProblem } from '#main/ingest/problems/file-problem.ts';
import { MAX_RECORD_LENGTH, recordTooLong } from '#main/ingest/problems/limits.ts';
import type { ReadRequest } from '#main/ingest/reader.ts';
import { errorCode } from '#main/system/files.ts';
import { parserFor, type XmlVisitor } from '#main/ingest/formats/xml/xml-parser.ts';

const DEFLATED = 8;
const CHUNK_BYTES = 256 * 1024;

/** The XML parts of a zip file, read as streams. */
export class Archive implements Disposable {
  readonly #file: Pick<ReadRequest, 'path' | 'bytes'>;
  readonly #zip: ZipFile;
  readonly #entries: ReadonlyMap<string, Entry>;

  private constructor(file: Pick<ReadRequest, 'path' | 'bytes'>, zip: ZipFile, entries: ReadonlyMap<string, Entry>) {
    this.#file = file;
    this.#zip = zip;
    this.#entries = entries;
  }

  static open({ path, bytes }: Pick<ReadRequest, 'path' | 'bytes'>): Promise<Archive> {
    return unlessDamaged(async () => {
      const options = { lazyEntries: true, autoClose: false };
      const zip = await (bytes ? fromBufferPromise(bytes, options) : openPromise(path, options));
      const entries = new Map<string, Entry>();
      for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry);
      return new Archive({ path, bytes }, zip, entries);
    });
  }

  /** Of one part, or of all. */
  unpackedBytes(part?: string): number {
    const entries = part === undefined ? [...this.#entries.values()] : [this.#entries.get(part.toLowerCase())];
    return entries.reduce((sum, entry) => sum + (entry?.uncompressedSize ?? 0), 0);
  }

  has(part: string): boolean {
    return this.#entries.has(part.toLowerCase());
  }

  visit(part: string, visitor: XmlVisitor): Promise<void> {
    return unlessDamaged(async () => {
      const entry = this.#entries.get(part.toLowerCase());
      if (entry === undefined) throw new Error(`No part ${part}.`);
      const parser = withShortcut(parserFor(visitor), visitor.shortcut);
      const decoder = new StringDecoder('utf8');
      let [checksum, bytesRead, sinceTag] = [0, 0, 0];
      for await (const chunk of await this.#bytesOf(entry)) {
        if ((bytesRead += chunk.length) > entry.uncompressedSize) throw new Error(`${part} is longer than it says.`);
        checksum = crc32(chunk, checksum);
        sinceTag = chunk.includes('<') ? 0 : sinceTag + chunk.length;
        if (sinceTag > MAX_RECORD_LENGTH) throw recordTooLong(part);
        parser.write(decoder.write(chunk));
        if (visitor.advance?.(bytesRead / entry.uncompressedSize)) return;
      }
      parser.end();
      if (checksum !== entry.crc32) throw new Error(`Wrong checksum in ${part}.`);
    });
  }

  [Symbol.dispose](): void {
    this.#zip.close();
  }

  /** yauzl reads and inflates 16 KB at a time, and waiting for each piece takes longer than parsing it. */
  async #bytesOf(entry: Entry): Promise<AsyncIterable<Buffer>> {
    if (entry.compressionMethod !== DEFLATED || entry.isEncrypted()) return this.#zip.openReadStreamPromise(entry);
    const { fileDataStart: start } = await this.#zip.readLocalFileHeaderPromise(entry, { minimal: true });
    const { path, bytes } = this.#file;
    const end = start + entry.compressedSize;
    const packed = bytes
      ? Readable.from([bytes.subarray(start, end)])
      : createReadStream(path, { start, end: end - 1, highWaterMark: 4 * CHUNK_BYTES });
    const chunkSize = Math.min(CHUNK_BYTES, entry.uncompressedSize + constants.Z_MIN_CHUNK);
    // A failure of either stream reaches whoever reads the last.
    return pipeline(packed, createInflateRaw({ chunkSize }), () => {});
  }
}

type XmlSink = Readonly<{ write: (xml: string) => void; end: () => void }>;

function withShortcut(parser: Parser, shortcut: XmlVisitor['shortcut']): XmlSink {
  if (shortcut === undefined) return parser;
  const { end, read } = shortcut;
  let rest = '';
  let isBetweenElements = false;
  // In a comment or a CDATA section, what looks like an end tag is none.
  let trustsTags = true;
  const parse = (xml: string): void => {
    trustsTags &&= !xml.includes('<!') && !xml.endsWith('<');
    isBetweenElements = trustsTags && xml.endsWith(end);
    parser.write(xml);
  };
  return {
    write(chunk) {
      // Joined with +, it would stay a rope, whose characters are slower to reach.
      const xml = rest === '' ? chunk : [rest, chunk].join('');
      const isEscaped = xml.includes('&') || xml.includes('_x') || xml.includes('\r');
      let from = 0;
      for (const last = xml.lastIndexOf(end); trustsTags && from <= last;) {
        const after = isBetweenElements ? read(xml, from, isEscaped) : undefined;
        if (after === undefined) parse(xml.slice(from, (from = xml.indexOf(end, from) + end.length)));
        else from = after;
      }
      rest = from > 0 ? xml.slice(from) : '';
      if (from === 0) parse(xml);
    },
    end: () => parser.write(rest).end(),
  };
}

async function unlessDamaged<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof FileProblem || errorCode(error) === 'ENOSPC') throw error;
    throw new FileProblem('the workbook is cut short or damaged', COPY_AGAIN);
  }
}
