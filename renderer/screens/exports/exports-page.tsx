import { useQuery } from '@tanstack/react-query';
import { FileOutput, Play, Plus, ShieldQuestion, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { commandQuery, useCommand } from '#renderer/api/use-command.ts';
import { ExportDialog } from '#renderer/components/export/export-dialog.tsx';
import { showExported } from '#renderer/components/export/show-exported.ts';
import { ImportButton } from '#renderer/components/import-button.tsx';
import { RefreshButton, stateTones } from '#renderer/components/status/status.tsx';
import { taskRoute } from '#renderer/components/status/use-refresh.ts';
import { exportRoute, href, navigate, type Route } from '#renderer/navigation/route.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { Badge, EmptyState, FailureNote, Loaded, ProgressBar } from '#renderer/ui/feedback.tsx';
import { baseName, formatTime } from '#renderer/ui/format.ts';
import { Page } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import { Heading, List } from '#renderer/ui/list.tsx';
import { attempt, offerUndo, showToast } from '#renderer/ui/toasts.ts';
import { isCancellation, type Failure } from '#shared/errors.ts';
import { datasetsOf, formatOfPath, type SavedExport } from '#shared/features/export.ts';
import { describeTask, standingOf, type Standing } from '#shared/features/refresh.ts';
import { hasGaps } from '#shared/language/withheld.ts';
import type { Progress } from '#shared/model.ts';
import styles from './exports.module.css';

/** A run that was started on this page, until it has succeeded. */
type Run = Readonly<{ progress: Progress; cancel: () => void } | { failure: Failure }>;

/** With `id`, that export is open. */
export function ExportsPage({ id }: Pick<Route, 'id'>): ReactNode {
  // A file can go missing while nothing in the workspace changes.
  const query = useQuery({ ...commandQuery('export.list', {}), staleTime: 0 });
  const status = useQuery({ ...commandQuery('refresh.status', {}), staleTime: 0 }).data;
  const hasDatasets = useCommand('dataset.list', {}).data?.length !== 0;
  const [runs, setRuns] = useState<ReadonlyMap<string, Run | null>>(new Map());
  const setRun = (name: string, run: Run | null): void => setRuns((all) => new Map(all).set(name, run));
  const open = query.data?.find((saved) => saved.id === id);
  const onClose = (): void => navigate({ section: 'exports' });

  async function run(name: string, force = false): Promise<void> {
    const controller = new AbortController();
    const onEvent = (progress: Progress): void => setRun(name, { progress, cancel: () => controller.abort() });
    onEvent({ stage: 'Starting', fraction: null });
    try {
      const exported = await call('export.runSaved', { name, force }, { signal: controller.signal, onEvent });
      setRun(name, null);
      showExported(exported, baseName(exported.path));
    } catch (error) {
      setRun(name, isCancellation(error) ? null : { failure: failureOf(error) });
    }
  }

  const create = (
    <Button needs="curator" variant="primary" icon={Plus} onClick={() => navigate(exportRoute('new'))}>
      New export
    </Button>
  );
  return (
    <Page title="Exports" actions={query.data?.length ? create : null}>
      <Loaded query={query}>
        {(all) =>
          all.length === 0 ? (
            <EmptyState
              icon={FileOutput}
              title="No saved exports yet"
              text="A saved export writes the same file again from the latest rows: a monthly workbook, or a CSV for another system."
            >
              {hasDatasets ? create : <ImportButton />}
            </EmptyState>
          ) : (
            <List
              label="Saved exports"
              columns="minmax(0, 2fr) minmax(0, 2fr) minmax(0, 2fr) 104px 148px 124px"
              head={
                <>
                  <Heading>Name</Heading>
                  <Heading>Datasets</Heading>
                  <Heading>File</Heading>
                  <Heading>Status</Heading>
                  <Heading>Last written</Heading>
                  <div role="cell" />
                </>
              }
            >
              {all.map((saved) => (
                <ExportRow
                  key={saved.id}
                  saved={saved}
                  standing={status && standingOf(status, 'export', saved.id)}
                  run={runs.get(saved.definition.name) ?? null}
                  onRun={(force) => void run(saved.definition.name, force)}
                />
              ))}
            </List>
          )
        }
      </Loaded>
      {id === 'new' && (
        <ExportDialog
          first={{ name: '', path: '', format: 'xlsx', tables: [] }}
          onSaved={(name) => void run(name.trim().normalize(), true)}
          onClose={onClose}
        />
      )}
      {open && (
        <ExportDialog
          key={open.id}
          first={{ ...open.definition, format: formatOfPath(open.definition.path) ?? 'xlsx' }}
          saved={open}
          onSaved={(name) => {
            setRun(open.definition.name, null);
            showToast(`Saved ${name}`);
          }}
          onClose={onClose}
        />
      )}
    </Page>
  );
}

async function remove(name: string): Promise<void> {
  const { id } = await call('export.delete', { name });
  offerUndo(`Deleted ${name}`, () => call('dataflow.undelete', { id }));
}

type RowProps = Readonly<{
  saved: SavedExport;
  /** With all that it depends on. Undefined until that is known. */
  standing: Standing | undefined;
  run: Run | null;
  onRun: (force: boolean) => void;
}>;

function ExportRow({ saved, standing, run, onRun }: RowProps): ReactNode {
  const { id, definition, unconfirmed, lastRun, changes } = saved;
  const { name, path } = definition;
  const datasets = datasetsOf(definition.tables).join(', ');
  const reasons = unconfirmed ?? standing?.reasons.map(({ message }) => message).join(' ') ?? '';
  const cause = standing?.state === 'Blocked' ? standing.cause : null;
  const isBehind = standing?.reasons.some(({ kind }) => kind === 'upstream');
  return (
    <div role="row" className={`${list.row} ${styles.row}`}>
      <div role="cell" className={list.inline}>
        <FileOutput />
        <a className={list.link} href={href(exportRoute(id))}>
          {name}
        </a>
      </div>
      <div role="cell" className={list.text} title={datasets}>
        {datasets}
      </div>
      <div role="cell" className={list.text} title={path}>
        {baseName(changes.length === 0 && lastRun ? lastRun.path : path)}
      </div>
      <div role="cell" className={list.inline}>
        <Status saved={saved} standing={standing} hasFailed={run !== null && 'failure' in run} />
      </div>
      <div role="cell" className={list.quiet}>
        {lastRun ? formatTime(lastRun.at) : 'Never'}
      </div>
      <div role="cell" className={styles.actions}>
        {unconfirmed ? (
          <Button
            needs="curator"
            variant="ghost"
            icon={ShieldQuestion}
            aria-label={`Review ${name}`}
            onClick={() => navigate(exportRoute(id))}
          >
            Review
          </Button>
        ) : (
          <Button
            variant="ghost"
            icon={Play}
            aria-label={`Run ${name}`}
            disabled={hasGaps(definition) || cause !== null || (run !== null && 'progress' in run)}
            onClick={() => onRun(false)}
          >
            Run
          </Button>
        )}
        <IconButton
          needs="curator"
          icon={Trash2}
          label={`Delete ${name}`}
          disabled={hasGaps(definition)}
          onClick={() => attempt(remove(name))}
        />
      </div>
      {(run !== null || reasons !== '') && (
        <div role="cell" className={styles.details}>
          {run === null ? (
            <>
              <span>{reasons}</span>
              {cause && (
                <>
                  <Button onClick={() => navigate(taskRoute(cause))}>Open {describeTask(cause)}</Button>
                  <Button onClick={() => onRun(true)}>Write the data as it is</Button>
                </>
              )}
              {isBehind && <RefreshButton names={[name]} />}
            </>
          ) : 'failure' in run ? (
            <FailureNote failure={run.failure} />
          ) : (
            <ProgressBar progress={run.progress} onCancel={run.cancel} />
          )}
        </div>
      )}
    </div>
  );
}

function Status({
  saved,
  standing,
  hasFailed,
}: Pick<RowProps, 'saved' | 'standing'> & { hasFailed: boolean }): ReactNode {
  if (hasFailed) return <Badge tone="bad">Failed</Badge>;
  if (saved.unconfirmed) return <Badge tone="warn">Not confirmed</Badge>;
  if (standing === undefined) return null;
  if (saved.lastRun === null && standing.cause === null) return <Badge>Not written</Badge>;
  return <Badge tone={stateTones[standing.state]}>{standing.state}</Badge>;
}
