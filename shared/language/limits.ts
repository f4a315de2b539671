export const MAX_SCRIPT_LENGTH = 1_000_000;
export const MAX_STATEMENTS = 500;
/** Of brackets, calls and operators within one expression. The engine's own limit is 1,000, and we add levels. */
export const MAX_NESTING = 100;
export const MAX_CHECKED_NODES = 500_000;
