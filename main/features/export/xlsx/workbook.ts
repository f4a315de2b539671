import { createWriteStream } from 'node:fs';
import { Readable } from 'node:stream';
import { finished, pipeline } from 'node:stream/promises';
import { ZipFile } from 'yazl';

const XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const FORMATS = 'http://schemas.openxmlformats.org';
const SHEET_NAMESPACE = `xmlns="${FORMATS}/spreadsheetml/2006/main"`;
const RELATIONSHIPS = `${FORMATS}/officeDocument/2006/relationships`;
const FIRST_CUSTOM_FORMAT = 164;
const MAX_NAME_LENGTH = 31;

export const HEADER_STYLE = 1;
export const FIRST_FORMAT_STYLE = 2;

export type Sheet = Readonly<{
  /** From `sheetNamer`. */
  name: string;
  /** The `<row>` elements, the header's first. They are not asked for until the sheet before has been packed. */
  rows: AsyncIterable<string | Uint8Array>;
  /** Without the header. */
  rowCount: number;
  widths: readonly number[];
}>;

/** `numberFormats` are the styles from FIRST_FORMAT_STYLE on. */
type Workbook = Readonly<{ sheets: readonly Sheet[]; numberFormats: readonly string[] }>;

/** Makes names that Excel accepts: short, without some marks, and different whatever their case. */
export function sheetNamer(): (wanted: string) => string {
  // Excel keeps this one for itself.
  const taken = new Set(['history']);
  return (wanted) => {
    const stem = wanted.replace(/\.(csv|tsv|txt|jsonl?|parquet|xlsx?)$/i, '').replace(/[[\]:*?/\\\p{C}]/gu, '_');
    for (let number = 1; ; number += 1) {
      const suffix = number === 1 ? '' : ` (${number})`;
      // The cut may leave half of a character, or an apostrophe, at the end.
      const cut = stem.slice(0, MAX_NAME_LENGTH - suffix.length).replace(/^[' ]+|[' \p{Cs}]+$/gu, '');
      const name = (cut || 'Data') + suffix;
      if (taken.has(name.toLowerCase())) continue;
      taken.add(name.toLowerCase());
      return name;
    }
  };
}

export function columnLetters(index: number): string {
  return (index < 26 ? '' : columnLetters(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
}

/** Packs the sheets as an xlsx file, streaming their rows. */
export async function writeWorkbook(workbook: Workbook, path: string, signal: AbortSignal | undefined): Promise<void> {
  const zip = new ZipFile();
  for (const [name, content] of Object.entries(fixedParts(workbook))) zip.addBuffer(Buffer.from(XML + content), name);
  const output = zip.outputStream as Readable;
  const streams = workbook.sheets.map((sheet, index) => {
    const rows = Readable.from(sheetXml(sheet), { objectMode: false });
    rows.on('error', (error) => output.destroy(error));
    zip.addReadStream(rows, `xl/${sheetPart(index)}.xml`, { compressionLevel: 1 });
    return rows;
  });
  zip.end();
  try {
    await pipeline(output, createWriteStream(path), { signal });
  } finally {
    // Waits for the queries that write the rows to stop, before the caller removes their folder.
    await Promise.allSettled(streams.map((rows) => finished(rows.destroy())));
  }
}

const sheetPart = (index: number): string => `worksheets/sheet${index + 1}`;

/** With `$` for the absolute reference that a defined name needs. */
function rangeOf({ widths, rowCount }: Sheet, mark = ''): string {
  return `${mark}A${mark}1:${mark}${columnLetters(widths.length - 1)}${mark}${rowCount + 1}`;
}

function escaped(text: string): string {
  return text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`).replace(/_(?=x[\da-f]{1,4}_)/gi, '_x005F_');
}

async function* sheetXml(sheet: Sheet): AsyncGenerator<string | Uint8Array> {
  const columns = sheet.widths.map(
    (width, index) => `<col min="${index + 1}" max="${index + 1}" width="${width}" customWidth="1"/>`,
  );
  const frozenHeader = '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>';
  yield `${XML}<worksheet ${SHEET_NAMESPACE}><dimension ref="${rangeOf(sheet)}"/>`;
  yield `<sheetViews><sheetView workbookViewId="0">${frozenHeader}</sheetView></sheetViews><cols>${columns.join('')}</cols><sheetData>`;
  yield* sheet.rows;
  yield `</sheetData><autoFilter ref="${rangeOf(sheet)}"/></worksheet>`;
}

/** Each sheet's filter needs a name for its range. The other name repeats the header on every printed page. */
function workbookXml(sheets: readonly Sheet[]): string {
  const listed = sheets.map(
    ({ name }, index) => `<sheet name="${escaped(name)}" sheetId="${index + 1}" r:id="rId${index + 1}"/>`,
  );
  const names = sheets.map((sheet, index) => {
    const define = (name: string, range: string, more = ''): string =>
      `<definedName name="_xlnm.${name}" localSheetId="${index}"${more}>'${escaped(sheet.name.replaceAll("'", "''"))}'!${range}</definedName>`;
    return define('_FilterDatabase', rangeOf(sheet, '$'), ' hidden="1"') + define('Print_Titles', '$1:$1');
  });
  const content = `<bookViews><workbookView/></bookViews><sheets>${listed.join('')}</sheets><definedNames>${names.join('')}</definedNames>`;
  return `<workbook ${SHEET_NAMESPACE} xmlns:r="${RELATIONSHIPS}">${content}</workbook>`;
}

function fixedParts({ sheets, numberFormats }: Workbook): Record<string, string> {
  const override = (part: string, kind: string): string =>
    `<Override PartName="/xl/${part}.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${kind}+xml"/>`;
  const links = (...targets: (readonly [kind: string, target: string])[]): string => {
    const each = targets.map(
      ([kind, target], index) =>
        `<Relationship Id="rId${index + 1}" Type="${RELATIONSHIPS}/${kind}" Target="${target}"/>`,
    );
    return `<Relationships xmlns="${FORMATS}/package/2006/relationships">${each.join('')}</Relationships>`;
  };
  const list = (name: string, items: readonly string[]): string =>
    items.length === 0 ? '' : `<${name} count="${items.length}">${items.join('')}</${name}>`;
  const font = (bold: string): string => `<font>${bold}<sz val="11"/><name val="Calibri"/></font>`;
  const style = (format: number, more = ' xfId="0" applyNumberFormat="1"'): string =>
    `<xf numFmtId="${format}" fontId="0" fillId="0" borderId="0"${more}/>`;
  const styles = [
    list(
      'numFmts',
      numberFormats.map(
        (code, index) => `<numFmt numFmtId="${FIRST_CUSTOM_FORMAT + index}" formatCode="${escaped(code)}"/>`,
      ),
    ),
    list('fonts', [font(''), font('<b/>')]),
    list('fills', [
      ...['none', 'gray125'].map((pattern) => `<fill><patternFill patternType="${pattern}"/></fill>`),
      '<fill><patternFill patternType="solid"><fgColor rgb="FFE9ECF1"/></patternFill></fill>',
    ]),
    list('borders', ['<border><left/><right/><top/><bottom/><diagonal/></border>']),
    list('cellStyleXfs', [style(0, '')]),
    list('cellXfs', [
      style(0),
      '<xf numFmtId="0" fontId="1" fillId="2" borderId="0" xfId="0" applyFont="1" applyFill="1"/>',
      ...numberFormats.map((_, index) => style(FIRST_CUSTOM_FORMAT + index)),
    ]),
    list('cellStyles', ['<cellStyle name="Normal" xfId="0" builtinId="0"/>']),
  ];
  const contentTypes = [
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
    '<Default Extension="xml" ContentType="application/xml"/>',
    override('workbook', 'sheet.main'),
    ...sheets.map((_, index) => override(sheetPart(index), 'worksheet')),
    override('styles', 'styles'),
  ];
  return {
    '[Content_Types].xml': `<Types xmlns="${FORMATS}/package/2006/content-types">${contentTypes.join('')}</Types>`,
    '_rels/.rels': links(['officeDocument', 'xl/workbook.xml']),
    'xl/workbook.xml': workbookXml(sheets),
    'xl/_rels/workbook.xml.rels': links(
      ...sheets.map((_, index) => ['worksheet', `${sheetPart(index)}.xml`] as const),
      ['styles', 'styles.xml'],
    ),
    'xl/styles.xml': `<styleSheet ${SHEET_NAMESPACE}>${styles.join('')}</styleSheet>`,
  };
}
