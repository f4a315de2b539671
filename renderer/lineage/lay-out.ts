import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel, type Point } from '@dagrejs/dagre';
import type { LineageEdge, LineageGraph, LineageNode } from '#shared/lineage.ts';

export const NODE = { width: 188, height: 44 };
const MARGIN = 24;

export type Drawing = Readonly<{
  width: number;
  height: number;
  /** From left to right, which is also the order for the keyboard. */
  nodes: readonly Readonly<{ node: LineageNode; left: number; top: number }>[];
  edges: readonly Readonly<{ edge: LineageEdge; path: string }>[];
}>;

export function layOut({ nodes, edges }: LineageGraph): Drawing {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: 'LR', nodesep: 14, edgesep: 10, ranksep: 44, marginx: MARGIN, marginy: MARGIN });
  for (const { id } of nodes) graph.setNode(id, { ...NODE });
  for (const { from, to } of edges) graph.setEdge(from, to, {});
  layout(graph);

  const centre = (id: string): Point => ({ x: graph.node(id).x ?? 0, y: graph.node(id).y ?? 0 });
  const pathOf = ({ from, to }: LineageEdge): string => {
    const [start, end] = [centre(from), centre(to)];
    const side = (Math.sign(end.x - start.x) * NODE.width) / 2;
    // The layout has a point in every gap and every column. An edge runs level through a column, and bends in the gaps.
    const crossings = (graph.edge(from, to).points ?? []).slice(1, -1).filter((_, index) => index % 2 === 1);
    let last = { x: start.x + side, y: start.y };
    let path = `M${last.x} ${last.y}`;
    for (const { x, y } of [...crossings, end]) {
      const middle = (last.x + x - side) / 2;
      path += `C${middle} ${last.y} ${middle} ${y} ${x - side} ${y}`;
      last = { x: x + side, y };
      if (x !== end.x) path += `H${last.x}`;
    }
    return path;
  };
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    nodes: nodes
      .map((node) => ({ node, left: centre(node.id).x - NODE.width / 2, top: centre(node.id).y - NODE.height / 2 }))
      .sort((a, b) => a.left - b.left || a.top - b.top),
    edges: edges.map((edge) => ({ edge, path: pathOf(edge) })),
  };
}
