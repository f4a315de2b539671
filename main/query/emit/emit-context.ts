import type { ScanField } from '#shared/language/plan.ts';
import type { Engine } from '#main/engine/engine.ts';
import type { Part, Use, Window } from '#main/engine/part.ts';
import type { ResultCache } from '#main/query/result-cache.ts';
import { scanTable } from '#main/store/tables/scan.ts';
import type { TableState } from '#main/store/tables/table-state.ts';

/** Writing a query may take others: to evaluate what is constant, or to choose the pairs of a MATCH. */
type Services = Readonly<{ engine: Engine; results: ResultCache; signal: AbortSignal }>;

export type EmitContext = Services &
  Readonly<{
    /** At least one part, holding these fields under these column IDs. */
    scan(dataset: number, fields: ReadonlyMap<number, ScanField>, use: Use): Promise<Part[]>;
    /** By column ID: the length that its SQL would have with the columns that it reads written out. See `emit-value.ts`. */
    inlinedLengths: Map<number, number>;
  }>;

export function emitContext(
  stateOf: (dataset: number) => TableState | undefined,
  { engine, results, signal }: Services,
  focus?: Window,
): EmitContext {
  const scan: EmitContext['scan'] = async (dataset, fields, use) => {
    const state = stateOf(dataset);
    if (state === undefined) return [];
    return scanTable(state, fields, {
      use,
      focus,
      settings: engine.settings,
      remember: (key, query) => results.remember(key, query, signal),
    });
  };
  return { engine, results, signal, scan, inlinedLengths: new Map() };
}
