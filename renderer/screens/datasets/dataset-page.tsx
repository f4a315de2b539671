import {
  BookText,
  Ellipsis,
  Files,
  History,
  ListChecks,
  Pencil,
  ShieldCheck,
  TableProperties,
  Tag,
  Tags,
  Trash2,
  Upload,
  UserRound,
  Waypoints,
  Workflow,
} from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { host } from '#renderer/api/connection.ts';
import { hasRights } from '#renderer/api/rights.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { HistoryDrawer } from '#renderer/components/history/history-drawer.tsx';
import { PastBanner } from '#renderer/components/history/past-banner.tsx';
import { PropertiesDrawer } from '#renderer/components/properties/properties-drawer.tsx';
import { importFiles, openOverlay } from '#renderer/navigation/actions.ts';
import { DatasetStatusBanner } from '#renderer/components/status/status.tsx';
import { attributesRoute, href, navigate, useRoute } from '#renderer/navigation/route.ts';
import { ActionMenu } from '#renderer/ui/action-menu.tsx';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { Loaded } from '#renderer/ui/feedback.tsx';
import { Page } from '#renderer/ui/layout.tsx';
import type { WriteEntry } from '#shared/features/history.ts';
import { knownProperty } from '#shared/features/property-keys.ts';
import type { DatasetDetail, DatasetSummary } from '#shared/model.ts';
import { AttributeTable } from './attributes/attribute-table.tsx';
import { useAttributeActions } from './attributes/use-attribute-actions.tsx';
import { DatasetRows } from './dataset-rows.tsx';
import { useRules } from './rules/use-rules.tsx';
import styles from './datasets.module.css';
import { SourcesDrawer } from './sources-drawer.tsx';
import { TagList } from './tags.tsx';
import { useDatasetActions } from './use-dataset-actions.tsx';

type Panel = 'rules' | 'history' | 'sources' | 'properties';

const parent = { label: 'Datasets', href: href({ section: 'datasets' }) };

export function DatasetPage({ name }: { name: string }): ReactNode {
  const detail = useCommand('dataset.describe', { dataset: name });
  if (detail.isSuccess) return <OpenDataset latest={detail.data} />;
  return (
    <Page title={name} parent={parent}>
      <Loaded query={detail}>{() => null}</Loaded>
    </Page>
  );
}

function aboutOf({ properties }: DatasetSummary): ReactNode {
  const [description, owner] = (['description', 'owner'] as const).map((key) => knownProperty(properties, key)?.value);
  if (!description && !owner) return <p className={styles.owner}>No description</p>;
  return (
    <>
      {description && (
        <p className={styles.description} title={description}>
          {description}
        </p>
      )}
      {owner && (
        <p className={styles.owner} title={owner}>
          <UserRound /> Owner <b>{owner}</b>
        </p>
      )}
    </>
  );
}

function OpenDataset({ latest }: { latest: DatasetDetail }): ReactNode {
  const { summary } = latest;
  const { name } = summary;
  const linkedWrite = useRoute((route) => route.write);
  const [chosenPanel, setChosenPanel] = useState<Panel | null>(null);
  const linksToRules = useRoute((route) => route.view === 'rules');
  const showsAttributes = useRoute((route) => route.view === 'attributes');
  const sought = useRoute((route) => route.attribute);
  const panel = linksToRules ? 'rules' : linkedWrite === undefined ? chosenPanel : 'history';
  const [viewed, setViewed] = useState<WriteEntry | null>(null);
  const earlier = useCommand(
    'dataset.describe',
    { dataset: name, writeIndex: viewed?.writeIndex },
    { enabled: viewed !== null, live: true },
  );
  // If the requested write has been erased meanwhile, the latest state is shown instead.
  const past =
    viewed && earlier.isSuccess && earlier.data.summary.writeIndex !== summary.writeIndex ? earlier.data : null;
  const attributes = useAttributeActions(latest);
  const own = useDatasetActions({
    onRenamed: (renamed) => navigate({ section: 'datasets', name: renamed }),
    onDeleted: () => navigate({ section: 'datasets' }),
  });

  function show(which: Panel | null): void {
    setChosenPanel(which);
    const needsRows = showsAttributes && which !== null && which !== 'properties';
    if (linkedWrite !== undefined || linksToRules || needsRows) navigate({ section: 'datasets', name });
  }
  const onClose = (): void => show(null);
  const rules = useRules(latest, onClose);
  const toggle = (which: Panel): { 'aria-pressed': boolean; onClick: () => void } => ({
    'aria-pressed': panel === which,
    onClick: () => show(panel === which ? null : which),
  });
  const drawers: Record<Panel, ReactNode> = {
    rules: rules.drawer,
    history: (
      <HistoryDrawer
        key={linkedWrite}
        summary={summary}
        linked={linkedWrite}
        viewed={past?.summary.writeIndex}
        onView={setViewed}
        onClose={onClose}
      />
    ),
    sources: <SourcesDrawer detail={latest} onClose={onClose} />,
    properties: <PropertiesDrawer datasets={[name]} onClose={onClose} />,
  };

  return (
    <Page
      title={name}
      parent={parent}
      subtitle={<TagList tags={summary.tags} />}
      about={
        <>
          {aboutOf(summary)}
          <span className={styles.panels}>
            <Button
              variant="ghost"
              icon={TableProperties}
              aria-pressed={showsAttributes}
              onClick={() => {
                setChosenPanel(null);
                setViewed(null);
                navigate(showsAttributes ? { section: 'datasets', name } : attributesRoute(name));
              }}
            >
              Attributes
            </Button>
            <Button variant="ghost" icon={ListChecks} {...toggle('rules')}>
              Rules {rules.badge}
            </Button>
            <Button variant="ghost" icon={History} {...toggle('history')}>
              History
            </Button>
            <Button variant="ghost" icon={Files} {...toggle('sources')}>
              Sources
            </Button>
            <Button variant="ghost" icon={Tags} {...toggle('properties')}>
              Open properties
            </Button>
          </span>
        </>
      }
      actions={
        <>
          {!summary.derived && (
            <Button
              icon={Upload}
              needs="curator"
              title="Upload a file into this dataset"
              onClick={() => importFiles(host().pickFiles(), { dataset: name })}
            >
              Upload
            </Button>
          )}
          <Button
            variant="primary"
            icon={Workflow}
            title="Filter, clean, combine and summarise these rows, and leave this dataset as it is"
            onClick={() => navigate({ section: 'queries', view: 'transform', name })}
          >
            Transform
          </Button>
          <ActionMenu
            trigger={<IconButton icon={Ellipsis} label="More actions" />}
            groups={() => [
              [
                { label: 'Show lineage', icon: Waypoints, onSelect: () => navigate({ section: 'lineage', name }) },
                {
                  label: 'Data dictionary…',
                  icon: BookText,
                  onSelect: () => openOverlay({ kind: 'dictionary', datasets: [name] }),
                },
              ],
              hasRights('curator')
                ? [
                    { label: 'Make a shareable copy…', icon: ShieldCheck, onSelect: () => own.share(name) },
                    { label: 'Edit tags…', icon: Tag, onSelect: () => own.tag([summary]) },
                    { label: 'Rename…', icon: Pencil, onSelect: () => own.rename(name) },
                    { label: 'Delete', icon: Trash2, onSelect: () => own.remove([name]) },
                  ]
                : [],
            ]}
          />
        </>
      }
    >
      {past && viewed && <PastBanner write={viewed} canRestore={!summary.derived} onLeave={() => setViewed(null)} />}
      {!past && <DatasetStatusBanner dataset={name} />}
      {showsAttributes ? (
        <AttributeTable
          key={sought}
          detail={latest}
          actions={attributes}
          sought={sought}
          showsProperties={panel === 'properties'}
          onShowProperties={(shown) => show(shown ? 'properties' : null)}
        />
      ) : (
        <DatasetRows
          detail={past ?? latest}
          isPast={past !== null}
          attributeMenu={(attribute) => [...attributes.menuOf(attribute), ...rules.menuOf(attribute)]}
          drawer={panel && drawers[panel]}
          onCloseDrawer={onClose}
        />
      )}
      {attributes.dialog}
      {rules.dialog}
      {own.dialog}
    </Page>
  );
}
