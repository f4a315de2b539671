import type { Cell } from '#main/ingest/grid/row.ts';

const SUBTOTAL =
  'sub[- ]?totaa?le?s?|sous[- ]total|zwischensumme|teilergebnis|delsumma|mezisoučet|ara toplam|промежуточный итог|小計|小计|소계';
const TOTAL = [
  SUBTOTAL,
  'grand total|total général|total general|total geral|totale complessivo|totale?s?|totali|totaal|totalt|eindtotaal',
  'sum|summe|summa|suma|somme|somma|soma|gesamt(?:summe|betrag|ergebnis)?|insgesamt|ergebnis|i alt|yhteensä|kokku',
  'razem|ogółem|celkem|spolu|összesen|ukupno|skupaj|genel toplam|toplam|jumlah|tổng cộng|tổng|σύνολο|итого?|всего|разом|общо',
  '合計|合计|总计|總計|総計|計|합계|총계|المجموع|الإجمالي|סה["״]כ|รวม|कुल',
].join('|');
const AROUND = '[ :*.=_-]*';

/** A label starts or ends with a word for total. JavaScript and the engine read this pattern alike. */
export const TOTAL_LABEL = `^${AROUND}(?:${TOTAL})(?:\\P{L}|$)|\\P{L}(?:${TOTAL})${AROUND}$`;

const HAS_TOTAL = new RegExp(TOTAL_LABEL, 'iu');
const IS_TOTAL = new RegExp(`^${AROUND}(?:${TOTAL})${AROUND}$`, 'iu');
const HAS_SUBTOTAL = new RegExp(SUBTOTAL, 'iu');
const BALANCE = /balance|saldo|\bsolde\b|kontostand|zůstatek|egyenleg|bakiye|остаток|残高|余额/iu;
const COUNT =
  /\b(?:rows?|records?|lines|count|entries|trailer|anzahl|zeilen|datensätze|lignes|registros|filas|righe|rijen)\b/iu;
const MAX_LABEL_LENGTH = 60;

export function mentionsTotal(cell: Cell | undefined): cell is string {
  return !!cell && cell.length <= MAX_LABEL_LENGTH && HAS_TOTAL.test(cell);
}

export const isOnlyTotal = (label: string): boolean => IS_TOTAL.test(label);
export const mentionsSubtotal = (label: string): boolean => HAS_SUBTOTAL.test(label);
export const mentionsBalance = (label: string): boolean => BALANCE.test(label);
export const mentionsCount = (label: string): boolean => COUNT.test(label);
