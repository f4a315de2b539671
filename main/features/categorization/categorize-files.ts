import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import type { OnProgress } from '#main/system/workers/tasks.ts';
import { Classifier, type Validation } from './model/classifier.ts';
import type { Values } from './model/terms.ts';

/** Each line of an input is a number and then the values, with tabs between. */
export type CategorizeTask = Readonly<{
  /** The number is the category. The examples that matter most come first. */
  examplesPath: string;
  /** The number is the row. */
  recordsPath: string;
  recordCount: number;
  /** Of every `parts` records, this task takes the one at `part`. */
  part: number;
  parts: number;
  numeric: readonly boolean[];
  /** Gets a line for each record: its row, then three times a category and its chance in `CHANCE_STEPS`. */
  guessesPath: string;
  /** How much of the progress is training. */
  trainingShare: number;
}>;

/** `categories` are those that were learnt, in the order of `validation`. */
export type Categorized = Readonly<{
  categories: number[];
  validation: Validation;
  shares: readonly number[];
  exampleCount: number;
}>;

export const GUESS_NUMBERS = [1, 2, 3];
export const CHANCE_STEPS = 10_000;
/** Bounds the memory that training takes. */
const MAX_EXAMPLE_CHARACTERS = 10_000_000;
const CHUNK_LENGTH = 1 << 16;

async function* linesOf(path: string): AsyncGenerator<readonly [number, Values]> {
  await using file = createReadStream(path);
  for await (const line of createInterface(file)) {
    const values = line.split('\t');
    yield [Number(values.shift()), values];
  }
}

export async function categorizeFiles(task: CategorizeTask, onProgress: OnProgress): Promise<Categorized> {
  const { numeric, trainingShare } = task;
  const numbers = new Map<number, number>();
  const labelled = { records: [] as Values[], categories: [] as number[], numeric };
  let characters = 0;
  for await (const [category, values] of linesOf(task.examplesPath)) {
    if (characters > MAX_EXAMPLE_CHARACTERS) break;
    characters += values.join().length;
    if (!numbers.has(category)) numbers.set(category, numbers.size);
    labelled.records.push(values);
    labelled.categories.push(numbers.get(category)!);
  }
  const categories = [...numbers.keys()];
  const classifier = new Classifier(labelled, (fraction) => onProgress(fraction * trainingShare));

  await using output = await open(task.guessesPath, 'w');
  let [chunk, done] = ['', 0];
  for await (const [row, values] of linesOf(task.recordsPath)) {
    if (done++ % task.parts !== task.part) continue;
    const guesses = classifier.guess(values);
    chunk += row;
    for (const number of GUESS_NUMBERS) {
      const guess = guesses[number - 1];
      // Only a verified row has a confidence of 1.
      chunk += guess
        ? `,${categories[guess.category]},${Math.min(CHANCE_STEPS - 1, Math.round(guess.probability * CHANCE_STEPS))}`
        : ',,';
    }
    chunk += '\n';
    if (chunk.length < CHUNK_LENGTH) continue;
    await output.appendFile(chunk);
    chunk = '';
    onProgress(trainingShare + ((1 - trainingShare) * done) / task.recordCount);
  }
  await output.appendFile(chunk);
  return {
    categories,
    validation: classifier.validation,
    shares: classifier.shares,
    exampleCount: labelled.records.length,
  };
}
