import { ListTree, Waypoints } from 'lucide-react';
import { lazy, Suspense, useState, type ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { ImportButton } from '#renderer/components/import-button.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState, Loaded, Loading } from '#renderer/ui/feedback.tsx';
import { WithDrawer } from '#renderer/ui/layout.tsx';
import type { Input } from '#shared/commands.ts';
import { ColumnDrawer } from './column-drawer.tsx';

const Picture = lazy(async () => ({ default: (await import('./picture.tsx')).Picture }));

type LineageViewProps = Readonly<{
  focus: Input<'lineage.graph'>;
  /** The dataset whose columns can be traced. */
  traced?: string;
  /** The column to trace at first. */
  attribute?: string;
}>;

export function LineageView({ focus, traced, attribute }: LineageViewProps): ReactNode {
  const query = useCommand('lineage.graph', focus);
  const [tracing, setTracing] = useState(attribute !== undefined);
  return (
    <WithDrawer
      drawer={
        tracing &&
        traced !== undefined && <ColumnDrawer dataset={traced} initial={attribute} onClose={() => setTracing(false)} />
      }
    >
      <Loaded query={query}>
        {(graph) =>
          graph.nodes.length === 0 ? (
            <EmptyState
              icon={Waypoints}
              title="Nothing to trace yet"
              text="Import a file, and this shows how data flows from files to datasets, projects and outputs."
            >
              <ImportButton />
            </EmptyState>
          ) : (
            <Suspense fallback={<Loading />}>
              <Picture graph={graph}>
                {traced !== undefined && (
                  <Button variant="ghost" icon={ListTree} aria-pressed={tracing} onClick={() => setTracing(!tracing)}>
                    Trace a column
                  </Button>
                )}
              </Picture>
            </Suspense>
          )
        }
      </Loaded>
    </WithDrawer>
  );
}
