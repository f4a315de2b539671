import type { Clearance } from '#shared/features/privacy.ts';

/** One kind of personal data. Names are matched as lower-case words with single spaces between them. */
export type Detector = Readonly<{
  kind: string;
  /** Ends the sentence "90% of its values look like …". */
  plural: string;
  level: Clearance;
  name: RegExp;
  value: (text: string) => boolean;
  /** Set for a pattern so distinctive that the values identify it, whatever the attribute's name. */
  certain?: (text: string) => boolean;
}>;

const digitsOf = (text: string): string => text.replace(/\D/g, '');

function passesLuhn(digits: string): boolean {
  const sum = Array.from(digits)
    .reverse()
    .reduce((total, digit, place) => {
      const value = Number(digit) * (place % 2 === 1 ? 2 : 1);
      return total + (value > 9 ? value - 9 : value);
    }, 0);
  return sum % 10 === 0;
}

function isIban(text: string): boolean {
  const compact = text.replaceAll(' ', '').toUpperCase();
  if (!/^[A-Z]{2}\d\d[A-Z\d]{11,30}$/.test(compact)) return false;
  return (
    BigInt((compact.slice(4) + compact.slice(0, 4)).replace(/[A-Z]/g, (letter) => String(parseInt(letter, 36)))) %
      97n ===
    1n
  );
}

const isEmail = (text: string): boolean => /^[^\s@]+@[^\s@]+\.\p{L}{2,}$/u.test(text);
const isCard = (text: string): boolean =>
  /^[2-6][\d -]{12,22}$/.test(text) && /^\d{13,19}$/.test(digitsOf(text)) && passesLuhn(digitsOf(text));
const isPhone = (text: string): boolean =>
  /^\+?[\d\s()./-]+(\s*(x|ext\.?)\s*\d+)?$/i.test(text) && /^\d{7,17}$/.test(digitsOf(text));

/** United States, United Kingdom and Canada. */
const isKnownNationalId = (text: string): boolean =>
  /^(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}$/.test(text) ||
  /^[A-CEGHJ-PR-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]$/.test(text) ||
  (/^\d{3}[ -]\d{3}[ -]\d{3}$/.test(text) && passesLuhn(digitsOf(text)));

const STREET =
  'street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|way|court|ct|place|pl|crescent|rue|chemin|calle|via';
const streetAddress = new RegExp(
  `^\\d+[\\w/-]*,? .*\\b(${STREET})\\b|\\p{L}(stra(ß|ss)e|straat|weg|gatan|vej)\\.? \\d`,
  'iu',
);

/** Where several fit, the first is suggested. */
export const detectors: readonly Detector[] = [
  {
    kind: 'card number',
    plural: 'card numbers',
    level: 'P4',
    name: /\b((credit|debit|payment) card|card (number|num|no)|ccn?|pan)\b/,
    value: (text) => /^[\d*xX -]{13,23}$/.test(text),
    certain: isCard,
  },
  {
    kind: 'bank account',
    plural: 'bank account numbers',
    level: 'P4',
    name: /\b(iban|bank account)\b/,
    value: (text) => /\d{4}/.test(text),
    certain: isIban,
  },
  {
    kind: 'national ID',
    plural: 'national IDs',
    level: 'P4',
    name: /\b(ssn|sin|nino|nhs (number|no)|soc(ial)? (sec(urity)?|insurance)|national (id|insurance|identity)|passport|tax ?(payer )?id|drivers? licen[cs]e|aadhaar|cpf|dni|bsn|personnummer)\b/,
    value: (text) => /^[\p{L}\d ./-]{6,20}$/u.test(text) && digitsOf(text).length >= 5,
    certain: isKnownNationalId,
  },
  {
    kind: 'e-mail address',
    plural: 'e-mail addresses',
    level: 'P3',
    name: /\b(e ?mail|courriel)\b/,
    value: isEmail,
    certain: isEmail,
  },
  {
    kind: 'birth date',
    plural: 'dates',
    level: 'P3',
    name: /\b(dob|born|birth ?(date|day)|date (of )?birth|date de naissance|geburtsdatum)\b/,
    value: (text) => /^(\d{1,4}[-/. ]\w{1,9}[-/. ]\d{1,4}|(19|20)\d{6})/.test(text),
  },
  {
    kind: 'phone number',
    plural: 'phone numbers',
    level: 'P3',
    name: /\b((tele|cell)?phone|t[eé]l(efon|éphone)?|mobile|cell|fax)\b/,
    value: isPhone,
    certain: (text) => isPhone(text) && /^(\+\d{1,3}[ (-]|\(\d{3}\) ?\d|\d{3}[-./]\d{3}[-.]\d{4}$)/.test(text),
  },
  {
    kind: 'address',
    plural: 'addresses',
    level: 'P3',
    name: /(?<!\b(e ?mail|ip|mac|web|url) )\b(address|addr|adresse|street)\b(?! (type|count|id))/,
    value: (text) => /\p{L}{2}/u.test(text) && !/@|:\/\//.test(text),
    certain: (text) => streetAddress.test(text),
  },
  {
    kind: 'part of an address',
    plural: 'postcodes or house numbers',
    level: 'P3',
    name: /\b(post(al)? ?code|zip( ?code)?|code postal|plz|(street|house) (number|num|no))\b/,
    value: (text) => /^[\p{L}\d /-]{1,10}$/u.test(text) && /\d/.test(text),
  },
  {
    kind: 'exact location',
    plural: 'coordinates',
    level: 'P3',
    name: /\b(lat(itude)?|lon(g(itude)?)?|lng)\b/,
    // Three decimals locate a city block, which is precise enough to be personal.
    value: (text) => /^-?\d{1,3}[.,]\d{3,}$/.test(text),
  },
  {
    kind: "person's name",
    plural: "people's names",
    level: 'P3',
    name: /\b((first|last|given|family|middle|maiden|full|contact|customer|client|patient|person|employee|student|member) ?name|surname|forename|[fl]name|pr[eé]nom|vorname|nachname)\b/,
    value: (text) => /^[\p{L}\p{M}][\p{L}\p{M} .,'’-]{0,60}$/u.test(text),
  },
];
