export const MAX_SCRIPT_LENGTH = 1_000_000;
export const MAX_STATEMENTS = 500;
/** Of brackets, calls and operators within one expression. The engine's own limit is 1,000, and we add levels. */
export const MAX_NESTING = 100;
export const MAX_CHECKED_NODES = 500_000;
/** What `range` or `date_range` may make of one row. DuckDB builds arrays outside its memory limit, 2,048 at a time. */
export const MAX_SERIES_ARRAY = 25_000;
export const MAX_SERIES_ROWS = 10_000_000;
/** Of a dataset, and so of a PIVOT. */
export const MAX_COLUMNS = 4096;
/** The pairs of rows that one MATCH may choose among. Rows that are alike count once. */
export const MAX_MATCH_CANDIDATES = 20_000_000;
export const MAX_BLOCK_NESTING = 20;
/** Each use of a label repeats the steps that made it, so labels that use labels can double the work each time. */
export const MAX_REPEATED_STEPS = 5_000;
