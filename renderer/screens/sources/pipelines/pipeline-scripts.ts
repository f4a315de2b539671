import { wholeScript, type PipelineDefinition } from '#shared/features/dataflows.ts';
import type { Span } from '#shared/errors.ts';

type Scripts = Pick<PipelineDefinition, 'source' | 'script'>;

/** Gives each message about the whole script to the piece that it is about, with offsets into that piece. */
export function splitMessages<Message extends Readonly<{ span: Span | null }>>(
  messages: readonly Message[],
  { source }: Pick<Scripts, 'source'>,
): Record<keyof Scripts, Message[]> {
  const start = wholeScript({ source, script: '' }).script.length;
  const moved = (message: Message, move: (offset: number) => number): Message => ({
    ...message,
    span: message.span && { from: move(message.span.from), to: move(message.span.to) },
  });
  const isInSource = ({ span }: Message): boolean => span !== null && span.from < start;
  return {
    source: messages.filter(isInSource).map((message) => moved(message, (offset) => Math.min(offset, source.length))),
    script: messages
      .filter((message) => !isInSource(message))
      .map((message) => moved(message, (offset) => offset - start)),
  };
}
