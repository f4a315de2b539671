import { createWriteStream } from 'node:fs';
import { Readable } from 'node:stream';
import { finished, pipeline } from 'node:stream/promises';
import { ZipFile } from 'yazl';

const XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const FORMATS = 'http://schemas.openxmlformats.org';
const SHEET_NAMESPACE = `xmlns="${FORMATS}/spreadsheetml/2006/main"`;
const RELATIONSHIPS = `${FORMATS}/officeDocument/2006/relationships`;
const FIRST_CUSTOM_FORMAT = 164;

export const HEADER_STYLE = 1;
export const FIRST_FORMAT_STYLE = 2;

export type Sheet = Readonly<{
  /** The `<row>` elements, the header's first. */
  rows: AsyncIterable<string | Uint8Array>;
  /** The reference of the last cell, such as `J100`. */
  lastCell: string;
  /** Styles from FIRST_FORMAT_STYLE on. */
  numberFormats: readonly string[];
  widths: readonly number[];
}>;

export function columnLetters(index: number): string {
  return (index < 26 ? '' : columnLetters(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
}

/** Packs one sheet as an xlsx file, streaming its rows. */
export async function writeWorkbook(sheet: Sheet, path: string, signal: AbortSignal | undefined): Promise<void> {
  const zip = new ZipFile();
  for (const [name, content] of Object.entries(fixedParts(sheet))) zip.addBuffer(Buffer.from(XML + content), name);
  const rows = Readable.from(sheetXml(sheet), { objectMode: false });
  const output = zip.outputStream as Readable;
  rows.on('error', (error) => output.destroy(error));
  zip.addReadStream(rows, 'xl/worksheets/sheet1.xml', { compressionLevel: 1 });
  zip.end();
  try {
    await pipeline(output, createWriteStream(path), { signal });
  } finally {
    // Waits for the queries that write the rows to stop, before the caller removes their folder.
    await finished(rows.destroy()).catch(() => undefined);
  }
}

async function* sheetXml({ rows, lastCell, widths }: Sheet): AsyncGenerator<string | Uint8Array> {
  const columns = widths.map(
    (width, index) => `<col min="${index + 1}" max="${index + 1}" width="${width}" customWidth="1"/>`,
  );
  const frozenHeader = '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>';
  yield `${XML}<worksheet ${SHEET_NAMESPACE}><dimension ref="A1:${lastCell}"/>`;
  yield `<sheetViews><sheetView workbookViewId="0">${frozenHeader}</sheetView></sheetViews><cols>${columns.join('')}</cols><sheetData>`;
  yield* rows;
  yield '</sheetData></worksheet>';
}

function fixedParts({ numberFormats }: Sheet): Record<string, string> {
  const override = (part: string, kind: string): string =>
    `<Override PartName="/xl/${part}.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${kind}+xml"/>`;
  const links = (targets: Record<string, string>): string => {
    const each = Object.entries(targets).map(
      ([kind, target], index) =>
        `<Relationship Id="rId${index + 1}" Type="${RELATIONSHIPS}/${kind}" Target="${target}"/>`,
    );
    return `<Relationships xmlns="${FORMATS}/package/2006/relationships">${each.join('')}</Relationships>`;
  };
  const list = (name: string, items: readonly string[]): string =>
    items.length === 0 ? '' : `<${name} count="${items.length}">${items.join('')}</${name}>`;
  const font = (bold: string): string => `<font>${bold}<sz val="11"/><name val="Calibri"/></font>`;
  const style = (format: number, fontId: number, more = ' xfId="0" applyNumberFormat="1" applyFont="1"'): string =>
    `<xf numFmtId="${format}" fontId="${fontId}" fillId="0" borderId="0"${more}/>`;
  const styles = [
    list(
      'numFmts',
      numberFormats.map((code, index) => `<numFmt numFmtId="${FIRST_CUSTOM_FORMAT + index}" formatCode="${code}"/>`),
    ),
    list('fonts', [font(''), font('<b/>')]),
    list(
      'fills',
      ['none', 'gray125'].map((pattern) => `<fill><patternFill patternType="${pattern}"/></fill>`),
    ),
    list('borders', ['<border><left/><right/><top/><bottom/><diagonal/></border>']),
    list('cellStyleXfs', [style(0, 0, '')]),
    list('cellXfs', [
      style(0, 0),
      style(0, 1),
      ...numberFormats.map((_, index) => style(FIRST_CUSTOM_FORMAT + index, 0)),
    ]),
    list('cellStyles', ['<cellStyle name="Normal" xfId="0" builtinId="0"/>']),
  ];
  const contentTypes = [
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
    '<Default Extension="xml" ContentType="application/xml"/>',
    override('workbook', 'sheet.main'),
    override('worksheets/sheet1', 'worksheet'),
    override('styles', 'styles'),
  ];
  return {
    '[Content_Types].xml': `<Types xmlns="${FORMATS}/package/2006/content-types">${contentTypes.join('')}</Types>`,
    '_rels/.rels': links({ officeDocument: 'xl/workbook.xml' }),
    'xl/workbook.xml': `<workbook ${SHEET_NAMESPACE} xmlns:r="${RELATIONSHIPS}"><sheets><sheet name="Data" sheetId="1" r:id="rId1"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': links({ worksheet: 'worksheets/sheet1.xml', styles: 'styles.xml' }),
    'xl/styles.xml': `<styleSheet ${SHEET_NAMESPACE}>${styles.join('')}</styleSheet>`,
  };
}
