import type { HandlersOf } from '#main/features/services.ts';
import { keepingFailure } from '#main/features/jobs/failures.ts';
import { deleteDataflow, findDataflow } from '#main/store/catalog/dataflows.ts';
import {
  hasPrivateTests,
  KIND,
  listComponents,
  requireWholeComponent,
  type StoredComponent,
} from './component-store.ts';
import { addConnection, listConnections, removeConnection } from './connections.ts';

// The YAML parser and the glob matcher load on first use.
export const readComponentHandlers: HandlersOf<'connection' | 'component'> = {
  'connection.list': (_, { workspace }) => workspace.read(listConnections),
  'connection.add': ({ connection, replace = false }, call) => addConnection(call, connection, replace),
  'connection.remove': ({ connection }, { workspace }) =>
    workspace.write((catalog) => removeConnection(catalog, connection)),

  'component.list': async (_, { workspace, actor }) => {
    const all = await workspace.read((catalog) =>
      listComponents(catalog).map((component) => ({ component, hasGaps: hasPrivateTests(catalog, component, actor) })),
    );
    return Promise.all(
      all.map(async ({ component, hasGaps }) =>
        hasGaps
          ? { ...component, yaml: (await import('./definition/definition.ts')).withoutTests(component.yaml) }
          : component,
      ),
    );
  },
  'component.preview': async ({ yaml }, call) => (await import('./preview.ts')).previewComponent(yaml, call),
  'component.delete': ({ component }, { workspace, actor }) =>
    workspace.write((catalog) => {
      requireWholeComponent(catalog, component, actor, 'change');
      return deleteDataflow(catalog, KIND, component);
    }),
  'component.run': ({ component, yaml }, call) =>
    call.jobs.run('read', `Read ${component}`, call, async (job) => {
      const { refreshComponent } = await import('./refresh/refresh.ts');
      const saved = await call.workspace.read((catalog) => findDataflow<StoredComponent>(catalog, KIND, component));
      // Other YAML is saved only if it works, so its failure says nothing of the component.
      const task =
        saved && (yaml ?? saved.definition.yaml) === saved.definition.yaml
          ? ({ kind: KIND, id: saved.id } as const)
          : undefined;
      const result = await keepingFailure(task, { ...call, signal: job.signal }, () =>
        refreshComponent({ name: component, yaml }, call, job),
      );
      return { result, rowCount: result.inserted + result.updated, warnings: result.notes };
    }),
};
