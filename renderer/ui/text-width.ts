const ruler = new OffscreenCanvas(1, 1).getContext('2d');
let family: string | undefined;

/** In pixels, in the page's typeface. `style` is a weight and a size, as in `600 13px`. */
export function textWidth(text: string, style: string): number {
  if (ruler === null) return 0;
  ruler.font = `${style} ${(family ??= getComputedStyle(document.body).fontFamily)}`;
  return ruler.measureText(text).width;
}
