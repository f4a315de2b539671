import { call } from '#renderer/api/connection.ts';
import { offerUndo } from '#renderer/ui/toasts.ts';
import { schemaOf } from '#shared/features/projects.ts';

/** Makes a change to the unified attributes or mappings, and offers to put back what it changed. */
export async function editSchema(project: string, message: string, edit: () => Promise<unknown>): Promise<void> {
  const before = schemaOf(await call('project.describe', { project }));
  await edit();
  const expected = schemaOf(await call('project.describe', { project }));
  const unchanged = new Set(expected.mappings.map((mapping) => JSON.stringify(mapping)));
  const mappings = before.mappings.filter((mapping) => !unchanged.has(JSON.stringify(mapping)));
  offerUndo(message, () => call('project.setSchema', { project, attributes: before.attributes, mappings, expected }));
}
