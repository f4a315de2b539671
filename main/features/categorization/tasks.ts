/** What the categorization worker can do. */
export const tasks = {
  categorize: async () => (await import('./categorize-files.ts')).categorizeFiles,
};
