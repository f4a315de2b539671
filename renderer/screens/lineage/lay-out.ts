import { Graph, graphlib, layout, type EdgeLabel, type GraphLabel, type NodeLabel, type Point } from '@dagrejs/dagre';
import type { LineageEdge, LineageGraph, LineageNode } from '#shared/features/lineage.ts';

export const NODE = { width: 224, height: 44 };
const MARGIN = 20;

export type Direction = 'across' | 'down';

export type Drawing = Readonly<{
  width: number;
  height: number;
  /** In the direction of the flow, which is also the order for the keyboard. */
  nodes: readonly Readonly<{ node: LineageNode; left: number; top: number }>[];
  edges: readonly Readonly<{ edge: LineageEdge; path: string }>[];
}>;

type Layout = Graph<GraphLabel, NodeLabel, EdgeLabel>;

/** Flows that share nothing are laid out one by one, the largest first, because dagre would interleave them. */
function arrange(
  { nodes, edges }: Pick<LineageGraph, 'nodes' | 'edges'>,
  size: Point,
): { graph: Layout; extent: Point } {
  const graph: Layout = new Graph();

  for (const { id } of nodes) graph.setNode(id, { width: size.x, height: size.y });
  for (const { from, to } of edges.toReversed()) graph.setEdge(from, to, {});
  const places = new Map(nodes.map(({ id }, place) => [id, place]));
  const extent = { x: 0, y: 0 };
  const flows = graphlib.alg.components(graph);
  for (const ids of flows.toSorted((a, b) => b.length - a.length)) {
    // The subgraph shares its label objects with the whole graph, so the positions appear there too.
    const flow: Layout = new Graph();
    // Other things being equal, dagre puts later nodes first.
    for (const id of ids.toSorted((a, b) => (places.get(b) ?? 0) - (places.get(a) ?? 0)))
      flow.setNode(id, graph.node(id));
    for (const edge of flow.nodes().flatMap((id) => graph.outEdges(id) ?? [])) flow.setEdge(edge, graph.edge(edge));
    flow.setGraph({ rankdir: 'LR', nodesep: 14, edgesep: 10, ranksep: 44, marginx: MARGIN, marginy: 0 });
    layout(flow);
    const top = extent.y + MARGIN;
    for (const id of ids) graph.node(id).y = (graph.node(id).y ?? 0) + top;
    for (const edge of flow.edges()) for (const point of graph.edge(edge).points ?? []) point.y += top;
    extent.x = Math.max(extent.x, flow.graph().width ?? 0);
    extent.y = top + (flow.graph().height ?? 0);
  }
  return { graph, extent: { x: extent.x, y: extent.y + MARGIN } };
}

/** The layout always runs along x. For a picture that runs down, x and y change places on the way in and out. */
export function layOut({ nodes, edges }: LineageGraph, direction: Direction): Drawing {
  const turn = ({ x, y }: Point): Point => (direction === 'across' ? { x, y } : { x: y, y: x });
  const size = turn({ x: NODE.width, y: NODE.height });
  const { graph, extent } = arrange({ nodes, edges }, size);

  const centre = (id: string): Point => ({ x: graph.node(id).x ?? 0, y: graph.node(id).y ?? 0 });
  const at = (x: number, y: number): string => Object.values(turn({ x, y })).join();
  const pathOf = ({ from, to }: LineageEdge): string => {
    const [start, end] = [centre(from), centre(to)];
    const side = (Math.sign(end.x - start.x) * size.x) / 2;
    // The layout has a point in every gap and every rank. An edge runs straight through a rank, and bends in the gaps.
    const crossings = (graph.edge(from, to).points ?? []).slice(1, -1).filter((_, index) => index % 2 === 1);
    let last = { x: start.x + side, y: start.y };
    let path = `M${at(last.x, last.y)}`;
    for (const { x, y } of [...crossings, end]) {
      const middle = (last.x + x - side) / 2;
      path += `C${at(middle, last.y)} ${at(middle, y)} ${at(x - side, y)}`;
      last = { x: x + side, y };
      if (x !== end.x) path += `L${at(last.x, y)}`;
    }
    return path;
  };

  return {
    width: turn(extent).x,
    height: turn(extent).y,
    nodes: nodes
      .map((node) => ({ node, ...centre(node.id) }))
      .sort((a, b) => a.x - b.x || a.y - b.y)
      .map(({ node, ...point }) => ({
        node,
        left: turn(point).x - NODE.width / 2,
        top: turn(point).y - NODE.height / 2,
      })),
    edges: edges.map((edge) => ({ edge, path: pathOf(edge) })),
  };
}
