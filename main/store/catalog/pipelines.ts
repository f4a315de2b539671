import type { PipelineDefinition, SavedPipeline } from '#shared/features/dataflows.ts';
import type { Catalog } from './catalog.ts';
import { findDataset, type Dataset } from './datasets.ts';
import { listDataflows, type Dataflow } from './dataflows.ts';

export type Stored = Omit<PipelineDefinition, 'name'>;

/** It follows its destination through a rename. */
export function destinationOf(catalog: Catalog, { dataset, definition }: Dataflow<Stored>): Dataset | undefined {
  return (dataset === null ? undefined : findDataset(catalog, dataset)) ?? findDataset(catalog, definition.dataset);
}

export function listPipelines(catalog: Catalog): SavedPipeline[] {
  return listDataflows<Stored>(catalog, 'pipeline').map((pipeline) => {
    const { id, name, lastRunAt, definition } = pipeline;
    return {
      id,
      name,
      lastRunAt,
      ...definition,
      dataset: destinationOf(catalog, pipeline)?.name ?? definition.dataset,
    };
  });
}
