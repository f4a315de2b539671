import { createHash } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { isCancellation, UserError } from '#shared/errors.ts';
import { MAX_COLUMNS, MAX_RECORD_LENGTH } from '#main/ingest/problems/limits.ts';
import { stageFile } from '#main/ingest/read-file.ts';
import { importPath, newContext, newFolder, save } from './staging.ts';
import { zip } from './workbooks.ts';

const LARGE = `a,b\n${'1,"some words"\n'.repeat(40_000)}`;

async function refusal(path: string) {
  const error: unknown = await importPath(path).catch((reason: unknown) => reason);
  expect(error).toBeInstanceOf(UserError);
  return (error as UserError).message;
}

test.each<[string, string | Uint8Array, string]>([
  ['a.csv', '', 'it is empty'],
  ['a.csv', '\uFEFF\n \n', 'nothing but blank lines'],
  ['a.csv.gz', gzipSync(''), 'it is empty'],
  ['a.csv', 'a,b\n1,2\n3,"cut\nhere', 'inside a quoted cell that opens on line 3'],
  ['a.csv', `${LARGE}2,"cut`, 'inside a quoted cell that opens on line 40002'],
  ['a.csv', 'a,b,c\n1,2,3\n4,5', 'line 3, the last, has 2 of 3 cells'],
  ['a.csv', `${LARGE}2`, 'line 40002, the last, has 1 of 2 cells'],
  ['a.csv.gz', gzipSync(LARGE).subarray(0, -20), 'gzip data is cut short'],
  ['a.csv', '%PDF-1.7\n', 'a PDF document'],
  ['a.csv', zip({ 'a.csv': 'a' }), 'a zip archive'],
  ['a.csv', '<!DOCTYPE html><p>Sign in', 'a web page'],
  ['a.csv', '[{"a": 1}]', 'it is JSON'],
  ['a.csv', Uint8Array.from({ length: 999 }, (_, index) => index * 7), 'binary data'],
  ['a.csv', `${'a,'.repeat(MAX_COLUMNS)}a\n`, 'more than 4,096 columns'],
  ['a.csv', `a,b\n1,${'x'.repeat(MAX_RECORD_LENGTH)}\n`, 'line 2 is longer than 16,000,000 characters'],
  ['a.parquet', 'a,b\n1,2\n', 'it is text, not a Parquet file'],
  ['a.parquet', 'PAR1\x15\x04 and no more', 'the Parquet footer is missing'],
  ['a.parquet', 'PAR1\x15\x04 nonsense \x08\0\0\0PAR1', 'Parquet data is damaged'],
  ['a.xlsx', 'a,b\n1,2\n', 'it is text, not an Excel workbook'],
  ['a.xlsx', zip({ 'a.csv': 'a' }), 'holds no Excel workbook'],
  ['a.xlsx', zip({ 'a.csv': 'a' }).subarray(0, 40), 'cut short or damaged'],
  ['a.xls', Buffer.from('d0cf11e0a1b11ae1', 'hex'), 'cut short or damaged'],
  ['a.xlsx', Buffer.from('d0cf11e0a1b11ae1', 'hex'), 'an old or password-protected Office file'],
  ['a.json', '[{"a":1},\n{"a":', 'the JSON is unfinished at line 2'],
  ['a.json', '[{"a":1}', 'it is cut short'],
  ['a.json', '[]', 'it holds no records'],
  ['a.jsonl', '{"a":1}\n{"a":\n{"a":3}\n{"a":4}\n', 'in the record that starts at line 2'],
  ['a.jsonl', '{"a":1}\n{"a":01}\n', 'line 2 is not valid JSON'],
  ['a.jsonl', `{"a":${'['.repeat(100_000)}`, 'nested more than 32 deep'],
])('%s is refused with its cause (%#)', async (name, content, cause) => {
  const message = await refusal(save(name, content));
  expect(message).toContain(`"${name}"`);
  expect(message).toContain(cause);
});

test('so are a missing file and a folder', async () => {
  expect(await refusal(join(newFolder(), 'gone.csv'))).toBe('Cannot import "gone.csv": there is no such file.');
  expect(await refusal(newFolder())).toContain('it is a folder');
});

test('so is a file that changes while it is read', async () => {
  const path = save('log.csv', LARGE);
  const context = newContext({ report: () => appendFileSync(path, '1,x\n') });
  await expect(stageFile({ path }, {}, context)).rejects.toThrow('it changed while it was being read');
});

test.each(['Unpacking', 'Reading the file', 'Reading records', 'Checking types'])(
  '%s can be cancelled',
  async (stage) => {
    const controller = new AbortController();
    const context = newContext({
      signal: controller.signal,
      report: (progress) => {
        if (progress.stage === stage) controller.abort();
      },
    });
    await expect(stageFile({ path: save('a.csv.gz', gzipSync(LARGE)) }, {}, context)).rejects.toSatisfy(isCancellation);
  },
);

test('an upload is known by its origin, and described by the bytes that came', async () => {
  const bytes = gzipSync('{"a":1}\n');
  const { source, settings } = await stageFile(
    { path: save('copy', bytes), uri: 'upload:my%20data.jsonl.gz' },
    {},
    newContext(),
  );
  const hash = `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
  expect(source).toEqual({ uri: 'upload:my%20data.jsonl.gz', size: bytes.length, hash, rowCount: 1 });
  expect(settings.format).toBe('jsonl');
});
