import { Ban, ChevronDown, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { containsText } from '#renderer/ui/format.ts';
import list from '#renderer/ui/list.module.css';
import { Popover, SearchItem, SearchList } from '#renderer/ui/menu.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import { typeIcons } from '#renderer/ui/type-icon.ts';
import type { Mapping, ProjectDetail } from '#shared/model.ts';
import { canChange } from '../can-change.ts';
import styles from '../projects.module.css';
import { editSchema } from './schema-edit.ts';

const MAX_OPTIONS = 80;

type UnifiedPickerProps = Readonly<{ project: ProjectDetail; mapping: Mapping }>;

function remap(project: string, { dataset, attribute }: Mapping, unified: string | null): Promise<void> {
  const message = unified === null ? `Left ${attribute} unmapped` : `Mapped ${attribute} to ${unified}`;
  return editSchema(project, message, () => call('project.map', { project, dataset, attribute, unified }));
}

export function UnifiedPicker({ project, mapping }: UnifiedPickerProps): ReactNode {
  const { dataset, attribute, unified } = mapping;
  return (
    <Popover
      label="Unified attribute"
      align="end"
      trigger={
        <button
          type="button"
          className={styles.picker}
          disabled={!canChange(project)}
          aria-label={`Map ${attribute} of ${dataset}: ${unified ?? 'not mapped'}`}
        >
          <span className={unified === null ? list.quiet : list.text}>{unified ?? 'Not mapped'}</span>
          <ChevronDown />
        </button>
      }
    >
      {(close) => (
        <SearchList label="Find or name an attribute">
          {(search) => (
            <Options
              project={project}
              mapping={mapping}
              search={search}
              onPick={(picked) => {
                close();
                if (picked !== unified) attempt(remap(project.name, mapping, picked));
              }}
            />
          )}
        </SearchList>
      )}
    </Popover>
  );
}

function Options({
  project,
  mapping,
  search,
  onPick,
}: UnifiedPickerProps & { search: string; onPick: (unified: string | null) => void }): ReactNode {
  const fresh = search.trim() || mapping.attribute;
  const isTyped = (name: string): boolean => name.toLowerCase() === fresh.toLowerCase();
  const startsSo = (name: string): boolean => name.toLowerCase().startsWith(search.trim().toLowerCase());
  // Enter takes the first option, so an exact name comes first, and then those that start as was typed.
  const matches = project.unifiedAttributes
    .filter(({ name }) => containsText(name, search))
    .toSorted(
      (a, b) =>
        Number(isTyped(b.name)) - Number(isTyped(a.name)) || Number(startsSo(b.name)) - Number(startsSo(a.name)),
    );
  const existing = matches.slice(0, MAX_OPTIONS).map(({ id, name, type }) => (
    <SearchItem
      key={id}
      id={String(id)}
      icon={typeIcons[type.kind]}
      checked={name === mapping.unified}
      onSelect={() => onPick(name)}
    >
      {name}
    </SearchItem>
  ));
  const create = !matches.some(({ name }) => isTyped(name)) && (
    <SearchItem id="new" icon={Plus} onSelect={() => onPick(fresh)}>
      New unified attribute “{fresh}”
    </SearchItem>
  );
  // What was typed is a whole name, and no part of a longer one, if it is the attribute's own or starts no other.
  const isWholeName = search.trim() !== '' && (isTyped(mapping.attribute) || !startsSo(matches[0]?.name ?? ''));
  return (
    <>
      {isWholeName && create}
      {existing.slice(0, 1)}
      {search === '' && (
        <SearchItem id="none" icon={Ban} checked={mapping.unified === null} onSelect={() => onPick(null)}>
          Do not map
        </SearchItem>
      )}
      {existing.slice(1)}
      {matches.length > MAX_OPTIONS && (
        <p className={styles.about}>Type to find {matches.length - MAX_OPTIONS} more.</p>
      )}
      {!isWholeName && create}
    </>
  );
}
