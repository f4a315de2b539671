/** What the ingest worker can do. */
export const tasks = {
  writeCells: async () => (await import('#main/ingest/formats/cell-readers.ts')).writeCells,
  prepareCsv: async () => (await import('#main/ingest/formats/csv/direct-csv.ts')).prepareCsv,
  hasRegularBytes: async () => (await import('#main/ingest/formats/csv/irregular-bytes.ts')).hasRegularBytes,
  findCsvLines: async () => (await import('#main/ingest/formats/csv/find-lines.ts')).findCsvLines,
  groupFiles: async () => (await import('#main/ingest/batch/group-files.ts')).groupFiles,
  arrowToParquet: async () => (await import('#main/ingest/formats/arrow.ts')).arrowToParquet,
  inspectParquet: async () => (await import('#main/ingest/formats/parquet/decode-parquet.ts')).inspectParquet,
  findNanoseconds: async () => (await import('#main/ingest/formats/parquet/decode-parquet.ts')).findNanoseconds,
  extractParquet: async () => (await import('#main/ingest/formats/parquet/decode-parquet.ts')).extractParquet,
};
