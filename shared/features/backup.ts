export type BackupSummary = Readonly<{ path: string; datasets: number; bytes: number; savedAt: string }>;

/** What could take the place of a catalog that cannot be read. */
export type RecoveryPlan = Readonly<{
  problem: string;
  /** Null if the copy is missing or damaged too. */
  copy: Readonly<{
    savedAt: string;
    datasets: number;
    /** What the logs show to have happened after that save, and the rows that are no longer on disk. */
    lost: readonly string[];
  }> | null;
}>;
