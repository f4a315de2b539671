/** One end of an ordered, two-way channel of plain data and byte arrays. */
export type Port = Readonly<{
  send(message: unknown): void;
  onMessage(listener: (message: unknown) => void): void;
  onClose(listener: () => void): void;
  close(): void;
}>;
