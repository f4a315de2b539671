import { ImageDown } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call, host } from '#renderer/api/connection.ts';
import { ConfirmExport, isSensitive } from '#renderer/components/export/plan-summary.tsx';
import { fileStem } from '#renderer/components/export/formats.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { Menu, MenuItem } from '#renderer/ui/menu.tsx';
import { attempt, showToast } from '#renderer/ui/toasts.ts';
import { chartView } from '#shared/features/chart.ts';
import { describeHighest, type ExportPlan } from '#shared/features/privacy.ts';
import type { View } from '#shared/view.ts';
import type { drawChart as draw } from './draw-chart.ts';
import type { Drawing } from './labels.ts';

const SIZE = { width: 960, height: 540 };
const MARGIN = 24;
const PNG_SCALE = 2;

type Format = 'png' | 'svg';
/** A drawing, with the view that its points are from and the means to draw it. */
export type Shown = Readonly<{ view: View; drawing: Drawing; drawChart: typeof draw }>;

export function ExportChart({ shown, name }: { shown: Shown | null; name: string }): ReactNode {
  const [asking, setAsking] = useState<Readonly<{ plan: ExportPlan; save: () => Promise<void> }> | null>(null);

  async function choose({ view, drawing, drawChart }: Shown, format: Format): Promise<void> {
    const { chart } = drawing;
    async function save(): Promise<void> {
      const target = await host().pickExportTarget(`${fileStem(name)}.${format}`);
      if (!target) return;
      const svg = fileOf(drawChart(drawing, SIZE, false));
      // The user may have typed the other extension.
      const isSvg = /\.svg$/i.test(target.path);
      const image = isSvg ? new TextEncoder().encode(svg) : await pngOf(svg);
      const privacy = await call('export.chart', { view, chart, path: target.path, image });
      await target.deliver();
      showToast(`Exported the chart. Highest privacy level: ${describeHighest(privacy)}`);
    }
    const plan = await call('export.plan', { view: chartView(view, chart) });
    if (isSensitive(plan)) setAsking({ plan, save });
    else await save();
  }

  return (
    <>
      <Menu trigger={<IconButton icon={ImageDown} label="Export the chart" />}>
        {(['png', 'svg'] as const).map((format) => (
          <MenuItem
            key={format}
            detail={`.${format}`}
            disabled={!shown}
            onSelect={() => shown && attempt(choose(shown, format))}
          >
            {format === 'png' ? 'PNG picture' : 'SVG drawing'}
          </MenuItem>
        ))}
      </Menu>
      {asking && (
        <ConfirmExport plan={asking.plan} onExport={() => attempt(asking.save())} onClose={() => setAsking(null)} />
      )}
    </>
  );
}

/** Dark on white in either theme, as documents and slides mostly are. */
function fileOf(svg: SVGSVGElement): string {
  const [width, height] = [SIZE.width + 2 * MARGIN, Math.ceil(Number(svg.getAttribute('height'))) + 2 * MARGIN];
  svg.setAttribute('x', String(MARGIN));
  svg.setAttribute('y', String(MARGIN));
  const font = getComputedStyle(document.body).fontFamily.replaceAll('"', "'");
  // XML has no way to write most control characters, which values can hold.
  const content = new XMLSerializer().serializeToString(svg).replace(/[^\P{Cc}\t\n]|[\p{Cs}\uFFFE\uFFFF]/gu, ' ');
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" color="#1c1d22" font-family="${font}"><rect width="100%" height="100%" fill="#fff"/>${content}</svg>\n`;
}

async function pngOf(svg: string): Promise<Uint8Array<ArrayBuffer>> {
  const picture = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await picture.decode();
  const canvas = new OffscreenCanvas(picture.width * PNG_SCALE, picture.height * PNG_SCALE);
  canvas.getContext('2d')?.drawImage(picture, 0, 0, canvas.width, canvas.height);
  return new Uint8Array(await (await canvas.convertToBlob({ type: 'image/png' })).arrayBuffer());
}
