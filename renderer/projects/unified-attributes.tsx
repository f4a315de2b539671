import type { ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { Badge } from '#renderer/ui/feedback.tsx';
import { InlineEdit } from '#renderer/ui/fields.tsx';
import { containsText } from '#renderer/ui/format.ts';
import { Drawer } from '#renderer/ui/layout.tsx';
import { showFailure } from '#renderer/ui/toasts.ts';
import { typeName } from '#shared/data-type.ts';
import type { ProjectDetail } from '#shared/model.ts';
import styles from './projects.module.css';

export function UnifiedAttributes({ project, search }: { project: ProjectDetail; search: string }): ReactNode {
  const { inputs, mappings, unifiedAttributes } = project;
  const feeding = new Map(unifiedAttributes.map(({ name }) => [name, new Set<string>()]));
  for (const { unified, dataset } of mappings) if (unified !== null) feeding.get(unified)?.add(dataset);
  return (
    <Drawer title="Unified attributes">
      <p className={styles.about}>Click a name to change it. The count says how many inputs fill the attribute.</p>
      <ul className={styles.unified}>
        {unifiedAttributes
          .filter(({ name }) => containsText(name, search))
          .map(({ id, name, type }) => {
            const missing = inputs.filter((input) => !feeding.get(name)?.has(input));
            return (
              <li key={id}>
                <InlineEdit
                  label={`Rename ${name}`}
                  value={name}
                  onCommit={(next) =>
                    call('project.renameAttribute', { project: project.name, unified: name, name: next.trim() }).catch(
                      showFailure,
                    )
                  }
                />
                <small>{typeName(type)}</small>
                <span
                  title={missing.length > 0 ? `Null for rows from ${missing.join(', ')}` : 'Mapped from every input'}
                >
                  <Badge tone={missing.length > 0 ? 'neutral' : 'good'}>
                    {inputs.length - missing.length} of {inputs.length}
                  </Badge>
                </span>
              </li>
            );
          })}
      </ul>
    </Drawer>
  );
}
