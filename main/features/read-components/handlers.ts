import type { HandlersOf } from '#main/features/services.ts';
import { deleteDataflow } from '#main/store/catalog/dataflows.ts';
import { KIND, listComponents } from './component-store.ts';
import { addConnection, listConnections, removeConnection } from './connections.ts';

// The YAML parser and the glob matcher load on first use.
export const readComponentHandlers: HandlersOf<'connection' | 'component'> = {
  'connection.list': (_, { workspace }) => workspace.read(listConnections),
  'connection.add': ({ connection, replace = false }, { workspace }) => addConnection(workspace, connection, replace),
  'connection.remove': ({ connection }, { workspace }) =>
    workspace.write((catalog) => removeConnection(catalog, connection)),

  'component.list': (_, { workspace }) => workspace.read(listComponents),
  'component.preview': async ({ yaml }, call) => (await import('./preview.ts')).previewComponent(yaml, call),
  'component.delete': ({ component }, { workspace }) =>
    workspace.write((catalog) => deleteDataflow(catalog, KIND, component)),
  'component.run': ({ component, yaml }, call) =>
    call.jobs.run('read', `Read ${component}`, call, async (job) => {
      const { refreshComponent } = await import('./refresh/refresh.ts');
      const result = await refreshComponent({ name: component, yaml }, call, job);
      return { result, rowCount: result.inserted + result.updated, warnings: result.notes };
    }),
};
