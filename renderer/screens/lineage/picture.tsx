import { Crosshair, Maximize, ZoomIn, ZoomOut } from 'lucide-react';
import {
  useEffect,
  useId,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
  type ComponentProps,
  type ReactNode,
} from 'react';
import { taskRoute } from '#renderer/components/status/use-refresh.ts';
import { href, type Route } from '#renderer/navigation/route.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { Spacer, Toolbar } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import type { LineageGraph, LineageNode } from '#shared/features/lineage.ts';
import { layOut, NODE } from './lay-out.ts';
import styles from './lineage.module.css';
import { nodeIcons } from './node-icons.ts';

const [MIN_ZOOM, MAX_ZOOM, ZOOM_STEP] = [0.2, 1.5, 1.25];
/** A picture opens no smaller than this, and scrolls instead. */
const LEGIBLE_ZOOM = 0.8;
const MAX_TURNED_NODES = 60;
const SCROLLBAR = 16;

function routeOf({ kind, name, state, key }: LineageNode): Route | null {
  if (kind === 'file' || state === 'deleted') return null;
  return kind === 'dataset' ? { section: 'datasets', name } : taskRoute({ kind, id: Number(key), name });
}

export function Picture({ graph, children }: { graph: LineageGraph; children: ReactNode }): ReactNode {
  const viewport = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState({ width: Infinity, height: Infinity });
  const [chosenZoom, setZoom] = useState<number | null>(null);
  const [pointed, setPointed] = useState<string | null>(null);
  const arrow = useId();

  // A long chain fits better from top to bottom, and many inputs from left to right.
  const across = useMemo(() => layOut(graph, 'across'), [graph]);
  const down = useMemo(
    () => (graph.nodes.length <= MAX_TURNED_NODES ? layOut(graph, 'down') : across),
    [graph, across],
  );
  const { width, height, nodes, edges } = across.width > room.width && down.width < across.width ? down : across;
  const zoom = chosenZoom ?? Math.max(LEGIBLE_ZOOM, Math.min(1, room.width / width));

  useLayoutEffect(() => {
    const element = viewport.current;
    if (element === null) return undefined;
    const measure = (): void =>
      setRoom({ width: element.offsetWidth - SCROLLBAR, height: element.offsetHeight - SCROLLBAR });
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(element, { box: 'border-box' });
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    if (Number.isFinite(room.width))
      viewport.current?.querySelector('[aria-current]')?.scrollIntoView({ block: 'center', inline: 'center' });
  }, [room]);

  const names = new Map(graph.nodes.map(({ id, name }) => [id, name]));
  return (
    <>
      <Toolbar>
        <IconButton
          icon={ZoomOut}
          label="Zoom out"
          data-repeats
          disabled={zoom <= MIN_ZOOM}
          onClick={() => setZoom(Math.max(MIN_ZOOM, zoom / ZOOM_STEP))}
        />
        <IconButton
          icon={ZoomIn}
          label="Zoom in"
          data-repeats
          disabled={zoom >= MAX_ZOOM}
          onClick={() => setZoom(Math.min(MAX_ZOOM, zoom * ZOOM_STEP))}
        />
        <IconButton
          icon={Maximize}
          label="Fit to the window"
          onClick={() => setZoom(Math.max(MIN_ZOOM, Math.min(1, room.width / width, room.height / height)))}
        />
        {graph.edges.some(({ byScript }) => byScript) && <small className={styles.legend}>Read by a script</small>}
        <Spacer />
        {children}
      </Toolbar>
      <div ref={viewport} className={styles.viewport} role="group" aria-label="Lineage picture" tabIndex={0}>
        <div className={styles.drawing} style={{ width, height, zoom }}>
          <svg style={{ width, height }} aria-hidden>
            <marker
              id={arrow}
              viewBox="0 0 7 8"
              refX="7"
              refY="4"
              markerWidth="7"
              markerHeight="8"
              markerUnits="userSpaceOnUse"
              orient="auto"
            >
              <polygon points="0,0.5 7,4 0,7.5" />
            </marker>
            {edges.map(({ edge: { from, to, byScript }, path }) => (
              <path
                key={`${from} ${to}`}
                d={path}
                markerEnd={`url(#${CSS.escape(arrow)})`}
                data-by-script={byScript}
                data-pointed={pointed === from || pointed === to}
              />
            ))}
          </svg>
          <ul>
            {nodes.map(({ node, left, top }) => (
              <NodeCard
                key={node.id}
                node={node}
                sources={graph.edges.filter(({ to }) => to === node.id).map(({ from }) => names.get(from) ?? '')}
                aria-current={node.id === graph.focus || undefined}
                style={{ ...NODE, left, top }}
                onPointerEnter={() => setPointed(node.id)}
                onPointerLeave={() => setPointed(null)}
                onFocus={() => setPointed(node.id)}
              />
            ))}
          </ul>
        </div>
      </div>
    </>
  );
}

function NodeCard({
  node,
  sources,
  ...item
}: ComponentProps<'li'> & { node: LineageNode; sources: string[] }): ReactNode {
  const { kind, key, name, detail, state } = node;
  const [Icon, route] = [nodeIcons[kind], routeOf(node)];
  const description = sources.length > 0 ? `${kind}, from ${sources.join(', ')}` : kind;
  return (
    <li
      className={styles.node}
      data-kind={kind}
      data-state={state}
      title={typeof key === 'string' ? key : name}
      {...item}
    >
      <Icon />
      <div>
        {route ? (
          <a className={list.link} href={href(route)} aria-description={description}>
            {name}
          </a>
        ) : (
          <span className={list.text}>{name}</span>
        )}
        <small className={list.text}>{detail}</small>
      </div>
      {kind === 'dataset' && !item['aria-current'] && (
        <a
          className={styles.focus}
          href={href({ section: 'lineage', name })}
          aria-label={`Lineage of ${name}`}
          title="Show its lineage alone, and trace its columns"
        >
          <Crosshair />
        </a>
      )}
    </li>
  );
}
