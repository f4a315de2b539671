import { Download, FileText, FolderSync, Route, Table2, Workflow, type LucideIcon } from 'lucide-react';
import type { LineageNode } from '#shared/features/lineage.ts';

export const nodeIcons: Readonly<Record<LineageNode['kind'], LucideIcon>> = {
  file: FileText,
  'read component': FolderSync,
  dataset: Table2,
  project: Workflow,
  pipeline: Route,
  export: Download,
};
