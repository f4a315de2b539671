import { AUDIT_FILE } from '#main/store/workspace/audit-file.ts';
import { isSegmentName } from '#main/store/workspace/segment-files.ts';
import { CATALOG_FILE } from '#main/store/workspace/catalog-files.ts';

export const DRAFTS = 'drafts';
export const LOG_FILES: readonly string[] = [AUDIT_FILE, 'jobs.1.jsonl', 'jobs.jsonl'];

/** Nothing else is unpacked, so no archive can name a path of its own choosing. */
export function belongsInBackup(name: string): boolean {
  const [first = '', file = '', ...deeper] = name.split('/');
  if (deeper.length > 0) return false;
  if (first === 'segments') return isSegmentName(file);
  return first === DRAFTS ? /^[\w-]+\.txt$/.test(file) : name === CATALOG_FILE || LOG_FILES.includes(name);
}
