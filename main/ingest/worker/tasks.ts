/** What the ingest worker can do. */
export const tasks = {
  prepareCsv: async () => (await import('#main/ingest/formats/csv/prepare-csv.ts')).prepareCsv,
  findCsvLines: async () => (await import('#main/ingest/formats/csv/find-lines.ts')).findCsvLines,
  prepareJson: async () => (await import('#main/ingest/formats/json/prepare-json.ts')).prepareJson,
  prepareXlsx: async () => (await import('#main/ingest/formats/xlsx/prepare-xlsx.ts')).prepareXlsx,
  sortFiles: async () => (await import('#main/ingest/batch/sort-files.ts')).sortFiles,
  inspectParquet: async () => (await import('#main/ingest/formats/parquet/decode-parquet.ts')).inspectParquet,
  findNanoseconds: async () => (await import('#main/ingest/formats/parquet/decode-parquet.ts')).findNanoseconds,
  extractParquet: async () => (await import('#main/ingest/formats/parquet/decode-parquet.ts')).extractParquet,
};
