import type { Command } from 'commander';
import {
  notesOn,
  shownRoles,
  sourceRoleLabels,
  type ColumnLineage,
  type LineageGraph,
} from '#shared/features/lineage.ts';
import { countOf } from '#shared/names.ts';
import { jsonOption, type ListingOptions } from '../arguments.ts';
import type { Session } from '../session.ts';
import { printable } from '../text.ts';

export function addLineageCommand(program: Command, session: Session): void {
  program
    .command('lineage <dataset>')
    .description('show where a dataset came from and what is made from it')
    .option('--attribute <name>', 'trace one attribute back to its source attributes and files')
    .addOption(jsonOption())
    .action(async (dataset: string, { attribute, ...options }: ListingOptions & { attribute?: string }) => {
      if (attribute === undefined)
        await session.output.listing(options, await session.call('lineage.graph', { dataset }), formatGraph);
      else
        await session.output.listing(
          options,
          await session.call('lineage.column', { dataset, attribute }),
          formatColumn,
        );
    });
}

function line(depth: number, text: string): string {
  return `${'  '.repeat(depth)}${printable(text)}\n`;
}

function formatGraph({ nodes, edges, focus }: LineageGraph): string {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const label = (id: string | null): string => {
    const node = byId.get(id ?? '');
    if (typeof node?.key === 'string') return `file ${node.key}`;
    return `${node?.kind} ${node?.name} (${node?.detail})`;
  };
  const section = (title: string, near: 'from' | 'to', far: 'from' | 'to'): string => {
    const seen = new Set([focus]);
    const branches = (id: string | null, depth: number): string =>
      edges
        .filter((edge) => edge[near] === id)
        .map((edge) => {
          const text = `${label(edge[far])}${edge.byScript ? ', read by a script' : ''}`;
          if (seen.has(edge[far])) return line(depth, `${text}, as above`);
          seen.add(edge[far]);
          return line(depth, text) + branches(edge[far], depth + 1);
        })
        .join('');
    const tree = branches(focus, 1);
    return tree && `\n${title}\n${tree}`;
  };
  return line(0, label(focus)) + section('Comes from', 'to', 'from') + section('Leads to', 'from', 'to');
}

function formatColumn({ root, attributes }: ColumnLineage): string {
  const seen = new Set<number>();
  const trace = (id: number, depth: number): string => {
    const traced = attributes[id];
    if (traced === undefined) return '';
    const { dataset, attribute, deleted, files, steps } = traced;
    const label = `${attribute} in ${dataset}${deleted ? ' (deleted)' : ''}`;
    if (seen.has(id)) return line(depth, `${label}, as above`);
    seen.add(id);
    const lines = [line(depth, label), ...files.newest.map(({ uri }) => line(depth + 1, `file ${uri}`))];
    if (files.count > files.newest.length)
      lines.push(line(depth + 1, `and ${countOf(files.count - files.newest.length, 'more file')}`));
    for (const step of steps) {
      lines.push(line(depth + 1, `${step.kind} ${step.name}${step.deleted ? ' (deleted)' : ''}`));
      for (const role of shownRoles(step)) {
        lines.push(line(depth + 2, sourceRoleLabels[role]));
        lines.push(...step[role].map((source) => trace(source, depth + 3)));
        lines.push(...notesOn(step, role).map((note) => line(depth + 3, note)));
      }
    }
    return lines.join('');
  };
  return trace(root, 0);
}
