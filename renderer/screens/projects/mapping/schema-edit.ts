import { call } from '#renderer/api/connection.ts';
import { offerUndo } from '#renderer/ui/toasts.ts';
import type { Mapping, ProjectDetail } from '#shared/model.ts';

const addressOf = ({ dataset, attribute }: Mapping): string => JSON.stringify([dataset, attribute]);

/** Makes a change to the unified attributes or mappings, and offers to put back what it changed. */
export async function editSchema(project: string, message: string, edit: () => Promise<unknown>): Promise<void> {
  const describe = (): Promise<ProjectDetail> => call('project.describe', { project });
  const before = await describe();
  await edit();
  const after = new Map((await describe()).mappings.map((mapping) => [addressOf(mapping), mapping.unified]));
  const mappings = before.mappings.filter((mapping) => after.get(addressOf(mapping)) !== mapping.unified);
  offerUndo(message, () => call('project.setSchema', { project, attributes: [...before.unifiedAttributes], mappings }));
}
