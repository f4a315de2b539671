/** Work that is too long for the main thread. Inputs and results are plain data. Each loads on first use. */
export const tasks = {
  prepareCsv: async () => (await import('./csv/prepare-csv.ts')).prepareCsv,
  findCsvLines: async () => (await import('./csv/find-lines.ts')).findCsvLines,
  prepareJson: async () => (await import('./json/prepare-json.ts')).prepareJson,
  prepareXlsx: async () => (await import('./xlsx/prepare-xlsx.ts')).prepareXlsx,
  sortFiles: async () => (await import('./batch/sort-files.ts')).sortFiles,
  inspectParquet: async () => (await import('./parquet/decode-parquet.ts')).inspectParquet,
  extractParquet: async () => (await import('./parquet/decode-parquet.ts')).extractParquet,
};

export type TaskName = keyof typeof tasks;
type Task<N extends TaskName> = Awaited<ReturnType<(typeof tasks)[N]>>;
export type TaskInput<N extends TaskName> = Parameters<Task<N>>[0];
export type TaskOutput<N extends TaskName> = Awaited<ReturnType<Task<N>>>;

export type TaskOrder = Readonly<{ name: TaskName; input: unknown }>;

export type TaskMessage =
  | Readonly<{ kind: 'progress'; fraction: number }>
  | Readonly<{ kind: 'done'; output: unknown }>
  | Readonly<{ kind: 'problem'; cause: string; hint: string | undefined }>;

export async function perform({ name, input }: TaskOrder, onProgress: (fraction: number) => void): Promise<unknown> {
  const task = await tasks[name]();
  return task(input as never, onProgress);
}
