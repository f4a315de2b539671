import type { Span } from '../../errors.ts';
import type { DatasetSchema } from '../schema.ts';
import type { Table } from './table.ts';

/** The script being checked and the table that it runs on: the unified rows, or one input. */
export type Frame = Readonly<{
  source: string;
  input: DatasetSchema | null;
  /** An input script's place among the project's, from 1. */
  number: number;
  /** A saved input script, whose spans do not refer to the text in the editor. */
  isSaved: boolean;
  namesInput: boolean;
  labels: Map<string, Readonly<{ table: Table; assignedId: Span | null }>>;
}>;

export function newFrame(source: string): Frame {
  return { source, input: null, number: 0, isSaved: false, namesInput: false, labels: new Map() };
}

export const NOWHERE: Span = { from: 0, to: 0 };

/** A problem or finding, reworded to say which input script and input it is about. */
export function locate<Note extends Readonly<{ span: Span | null; message: string }>>(frame: Frame, note: Note): Note {
  const input = frame.namesInput && frame.input ? `"${frame.input.name}"` : null;
  if (!frame.isSaved) return input === null ? note : { ...note, message: `For ${input}: ${note.message}` };
  const line = frame.source.slice(0, note.span?.from).split('\n').length;
  const place = `Input script ${frame.number}, line ${line}${input === null ? '' : `, for ${input}`}`;
  return { ...note, span: NOWHERE, message: `${place}: ${note.message}` };
}
