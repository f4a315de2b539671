import { crc32 } from 'node:zlib';

/** A zip file with its entries stored as they are. */
export function zip(files: Record<string, string | Uint8Array>) {
  const numbers = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  const entries: Buffer[] = [];
  const directory: Buffer[] = [];
  for (const [name, text] of Object.entries(files)) {
    const data = Buffer.from(text);
    const details = Buffer.concat([
      Buffer.of(20, 0),
      numbers(0, 0, crc32(data), data.length, data.length, name.length),
    ]);
    const offset = Buffer.concat(entries).length;
    entries.push(numbers(0x04034b50), details, Buffer.from(name), data);
    directory.push(
      numbers(0x02014b50),
      Buffer.of(20, 0),
      details,
      Buffer.alloc(10),
      numbers(offset),
      Buffer.from(name),
    );
  }
  const [body, index] = [Buffer.concat(entries), Buffer.concat(directory)];
  const end = numbers(0x06054b50, 0, Object.keys(files).length * 0x10001, index.length, body.length);
  return Buffer.concat([body, index, end, Buffer.alloc(2)]);
}

/** Text, a number, a number with its format, or a cell's own XML. */
export type SheetCell = string | number | null | readonly [number, string] | { xml: string };

/** XML after each sheet's cells and after the list of sheets, and further parts. */
type Extras = { sheet?: string; book?: string; parts?: Record<string, string> };

export function workbook(sheets: Record<string, SheetCell[][]>, properties = '', extras: Extras = {}) {
  const formats: string[] = [];
  const cellXml = (cell: SheetCell) => {
    if (cell === null) return '<c/>';
    if (typeof cell === 'string') return `<c t="inlineStr"><is><t>${cell}</t></is></c>`;
    if (typeof cell === 'number') return `<c><v>${cell}</v></c>`;
    return 'xml' in cell ? cell.xml : `<c s="${formats.push(cell[1])}"><v>${cell[0]}</v></c>`;
  };
  const each = <T>(items: T[], xml: (item: T, index: number) => string) => items.map(xml).join('');
  const parts = Object.values(sheets).map((rows, index) => [
    `xl/${index}.xml`,
    `<worksheet><sheetData>${each(rows, (row) => `<row>${each(row, cellXml)}</row>`)}</sheetData>${extras.sheet ?? ''}</worksheet>`,
  ]);
  const names = Object.keys(sheets);
  return zip({
    'xl/workbook.xml': `<workbook><workbookPr ${properties}/>${each(names, (name, id) => `<sheet name="${name}" r:id="${id}"/>`)}${extras.book ?? ''}</workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships><Relationship Id="s" Type="x/styles" Target="/xl/styles.xml"/>
      ${each(names, (_, id) => `<Relationship Id="${id}" Type="x/worksheet" Target="${id}.xml"/>`)}</Relationships>`,
    'xl/styles.xml': `<styleSheet>
      <numFmts>${each(formats, (code, id) => `<numFmt numFmtId="${164 + id}" formatCode='${code}'/>`)}</numFmts>
      <cellXfs><xf/>${each(formats, (_, id) => `<xf numFmtId="${164 + id}"/>`)}</cellXfs></styleSheet>`,
    ...Object.fromEntries(parts),
    ...extras.parts,
  });
}
