import { expect, test } from 'vitest';
import { layOut, NODE } from '#renderer/screens/lineage/lay-out.ts';

const edges = ['a1 a3', 'b1 b2', 'a2 a3', 'a3 a4', 'a1 a4']
  .map((pair) => pair.split(' '))
  .map(([from, to]) => ({ from, to, byScript: false }));
const nodes = ['a1', 'b1', 'a2', 'b2', 'a3', 'a4', 'c1'].map((id) => ({ id }));

test('flows that share nothing are drawn apart, inside the picture, with each edge ending at its node', () => {
  const drawing = layOut({ nodes, edges }, 'across');
  const flows = drawing.nodes.toSorted((a, b) => a.top - b.top).map(({ node }) => node.id[0]);
  expect(flows.join('')).toBe('aaaabbc');
  for (const { left, top } of drawing.nodes) {
    expect(Math.min(left, top, drawing.width - left - NODE.width, drawing.height - top - NODE.height)).toBeGreaterThan(
      0,
    );
  }
  for (const { edge, path } of drawing.edges) {
    const { left, top } = drawing.nodes.find(({ node }) => node.id === edge.to);
    expect(path.split(' ').at(-1)).toBe(`${left},${top + NODE.height / 2}`);
  }
});
