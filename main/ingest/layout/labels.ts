import type { Cell } from '#main/ingest/grid/row.ts';

const SUBTOTAL = [
  'sub[- ]?totaa?le?s?|sous[- ]total|sous[- ]totaux|zwischensumme|teilergebnis|delsumma|välisumma|mezisoučet|részösszeg|ara toplam',
  'промежуточный итог|小計|小计|소계',
].join('|');
const TOTAL = [
  SUBTOTAL,
  'grand totals?|total (?:ht|ttc)|totalul|total général|total general|total geral|totale complessivo|totale?s?|totali|totais|totaux|totaal|totalen',
  'totalt|eindtotaal|overall|sums?|summen?|summa|suma|somme|somma|soma|(?:end|total)summ[ea]|gesamt(?:summe|betrag|ergebnis)?',
  'insgesamt|zusammen|ergebnis|i alt|sammanlagt|samtals|yhteensä|kokku|kopā|iš viso|razem|łącznie|ogółem|celkem|celkově',
  'součet|spolu|(?:mind)?összesen|végösszeg|ukupno|skupaj|genel toplam|toplam|jumlah|tổng cộng|tổng|σύνολο|σ|∑',
  'итого?|всего|всього|усього|загалом|разом|общо|укупно',
  '総?合\\s?計|合\\s?计|总计|總計|総計|計|합\\s?계|총계|총합|المجموع|مجموع|الإجمالي|جمع|סה["״]כ|รวม|कुल',
].join('|');
const AROUND = '[ :：*.=_-]*';
/** As in "All" or "All regions". It is an ordinary value as often as it is a total. */
const ALL = `^${AROUND}(?:all|alle|alla|tous|toutes|ensemble|todos|todas|tutti|все)(?: \\p{L}+)?${AROUND}$`;

/** A label starts or ends with a word for total. JavaScript and the engine read this pattern alike. */
export const TOTAL_LABEL = `^${AROUND}(?:${TOTAL})(?:\\P{L}|$)|\\P{L}(?:${TOTAL})${AROUND}$|${ALL}`;
/** What stands in for no label. */
export const DASHES = ['-', '--', '---', '–', '—'];

export const SUBTOTAL_LABEL = `^(?:${SUBTOTAL})`;
/** The letters that such a label can start with. */
export const SUBTOTAL_INITIALS = SUBTOTAL.replace(/([^|])[^|]*\|?/g, (_, first: string) => first + first.toUpperCase());

const HAS_TOTAL = new RegExp(TOTAL_LABEL, 'iu');
const IS_TOTAL = new RegExp(`^${AROUND}(?:${TOTAL})${AROUND}$`, 'iu');
const IS_ALL = new RegExp(ALL, 'iu');
const STARTS_SUBTOTAL = new RegExp(SUBTOTAL_LABEL, 'iu');
const HAS_SUBTOTAL = new RegExp(SUBTOTAL, 'iu');
const BALANCE = /balance|saldo|\bsolde\b|kontostand|zůstatek|egyenleg|bakiye|остаток|残高|余额/iu;
const PERIOD_BALANCE = new RegExp(
  [
    '(?:opening|closing|beginning|starting|ending|final|previous|new) balance|balance (?:[bc]/[fd]|(?:brought |carried )?forward)',
    '(?:anfangs|end|schluss|begin|eind|slut|start)saldo|(?:alter|neuer) (?:kontostand|saldo)|(?:in|ut)gående saldo',
    '(?:solde|saldo) (?:final|ini[tcz]ial|anterior|początkowe|końcowe)e?|(?:ancien|nouveau) solde',
  ].join('|'),
  'iu',
);
/** What the lines above a statement, a report or a measurement are called, as opposed to the things that a table lists. */
const DETAIL = new RegExp(
  `(?:^|\\P{L})(?:${[
    'account|iban|bic|sort code|holder|currency|period|available|limit|number|name|date|from|to$|report|title|author',
    'created|generated|exported|printed|updated|filters?|version|operator|serial|units?',
    'konto\\p{L}*|inhaber|währung|zeitraum|datum|von$|bis$|erstellt|verfügbar|compte|titulaire|devise|période|disponible',
    'cuenta|titular|moneda|per[ií]odo|fecha|l[ií]mite|conta|conto|rekening\\p{L}*|periode|valuta|waluta|okres',
  ].join('|')})(?!\\p{L})`,
  'iu',
);
const STATISTIC =
  /^\s*(?:average|avg|mean|median|min(?:imum)?|maximum|std\.? ?dev|count|durchschnitt|mittelwert|moyenne|promedio|média)[ :.]*$/iu;
/** People write these where a number or a date is not known. */
const PLACEHOLDER = /^\s*(?:unknown|undated|pending|ongoing|missing|various|other|not \w+|tb[acd]|error)\s*$/i;
const COUNT =
  /\b(?:rows?|records?|lines|count|entries|trailer|anzahl|zeilen|datensätze|lignes|registros|filas|righe|rijen)\b/iu;
/** Words that far more often head a column than fill one. */
const COLUMN_WORD = new RegExp(
  `(?:^|\\P{L})(?:${[
    'id|key|code|sku|ref|no|(?:first|last|sur|user|full)?name|title|label|text|description|note|comment|remark|value|word',
    'type|kind|category|class|group|level|tier|status|tag|item|product|customer|company|supplier|vendor|user|person|who|what',
    'address|street|city|town|state|region|country|zip|postcode|site|place|e-?mail|phone|tel|url|path|file|source|target',
    'date|day|time|amount|price|question|answer|attribute|column|field|dataset',
    'nom|nombre|nome|naam|vorname|nachname|ville|ort|stadt|land|pays|país|ciudad|adresse|bezeichnung|beschreibung|libellé',
  ].join('|')})s?(?!\\p{L})`,
  'iu',
);
/** A lone letter, snake_case or camelCase. */
const IDENTIFIER = /^[a-z]$|^[a-z]+(?:[A-Z][a-z]+)+$|^[A-Za-z]+(?:_[A-Za-z]+)+$/;
const MAX_NAME_WORDS = 3;
const MAX_LABEL_LENGTH = 60;

export function mentionsTotal(cell: Cell | undefined): cell is string {
  return !!cell && cell.length <= MAX_LABEL_LENGTH && HAS_TOTAL.test(cell);
}

export const isOnlyTotal = (label: string): boolean => IS_TOTAL.test(label);
export const meansAll = (label: string): boolean => IS_ALL.test(label);
export const startsWithSubtotal = (label: string): boolean => STARTS_SUBTOTAL.test(label);
export const mentionsSubtotal = (label: string): boolean => HAS_SUBTOTAL.test(label);
export const mentionsBalance = (label: string): boolean => BALANCE.test(label);
export const isPeriodBalance = (label: string): boolean => PERIOD_BALANCE.test(label);
export const namesDetail = (label: string): boolean => DETAIL.test(label) || BALANCE.test(label);
export const isStatistic = (label: string): boolean => STATISTIC.test(label);
export const isPlaceholder = (cell: string): boolean => PLACEHOLDER.test(cell);
export const mentionsCount = (label: string): boolean => COUNT.test(label);

export function isColumnName(cell: string): boolean {
  const text = cell.trim();
  return IDENTIFIER.test(text) || (text.split(' ').length <= MAX_NAME_WORDS && COLUMN_WORD.test(text));
}
