import type { Clearance } from '#shared/features/privacy.ts';
import {
  conditions,
  ethnicGroups,
  looseEthnicGroups,
  notPeople,
  orientations,
  parties,
  personNames,
  religions,
} from './personal-words.ts';

/** What is known of an attribute. */
type Sample = Readonly<{
  /** Its name, as `plainWords` gives it. */
  words: string;
  /** Each different value once. */
  values: readonly string[];
  /** Whether other attributes show that the dataset's rows are people. */
  isAmongPeople: boolean;
}>;

/** One kind of personal data. Names are matched as `plainWords` gives them. */
export type Detector = Readonly<{
  kind: string;
  /** Ends the sentence "90% of its values look like …". */
  plural: string;
  level: Clearance;
  name: RegExp;
  value: (text: string) => boolean;
  /** Set for a pattern so distinctive that the values identify it, whatever the attribute's name. */
  certain?: (text: string) => boolean;
  /** Finds it where neither the name nor any one value would, from the values as a whole and their setting. */
  likely?: (sample: Sample) => boolean;
  /** Whether an organisation cannot have it, so that it shows the rows to be people. */
  marksPeople?: true;
}>;

/** Lower-case words without accents, with single spaces between them. */
export function plainWords(text: string): string {
  return text
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .normalize('NFD')
    .toLowerCase()
    .replace(/[\p{M}'’]/gu, '')
    .replace(/\P{L}+/gu, ' ')
    .trim();
}

export function shareOf(values: readonly string[], test: (text: string) => boolean): number {
  return values.filter(test).length / Math.max(1, values.length);
}

/** A name such as `col3` or `Q7`, which says nothing for or against. */
const NO_MEANING = /^(\p{L}?|col(umn)?|field|var|value|attr(ibute)?|unnamed)$/u;

const digitsOf = (text: string): string => text.replace(/\D/g, '');

const isAddressCode = (text: string): boolean => /^[\p{L}\d /-]{1,10}$/u.test(text) && /\d/.test(text);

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

/** A national number has a leading zero, as in 020 7946 0000 and 06 12 34 56 78. */
const isDialled = (text: string): boolean =>
  isPhone(text) &&
  (/^(\+\d{1,3}[ (-]|\+[1-9]\d{9,14}$|\(\d{3}\) ?\d|(1[- ])?\d{3}[-./ ]\d{3}[-. ]\d{4}\b)/.test(text) ||
    (/^\(?0[1-9]\d{0,3}\)?([ .-]\d{2,8}){1,4}$/.test(text) && /^\d{10,12}$/.test(digitsOf(text))));

const isAccountNumber = (text: string): boolean =>
  /^[\p{L}\d*• /-]{6,34}$/u.test(text) && /\d{4}|(\d\d[ -]){2}\d\d/.test(text);

/** Written with capitals, as `Ada King`, `KING, Ada` or `Dr A. de Vries`. */
function isPersonLike(text: string, fewestWords: number): boolean {
  const words = plainWords(text).split(' ');
  return (
    /^\p{Lu}[\p{L}\p{M}.'’-]*(,? (\p{Lu}[\p{L}\p{M}.'’-]*|d[aeiou]s?|de[lnr]|v[ao]n|l[ae]|bin|al)){0,4}$/u.test(text) &&
    text.split(' ').length >= fewestWords &&
    !words.some((word) => notPeople.has(word))
  );
}

const hasKnownName = (text: string): boolean =>
  plainWords(text)
    .split(' ')
    .some((word) => personNames.has(word));

const MAY_BE_PERSON =
  /^(names?|nom|nombre|naam|who|\w+ (by|to))$|\b(person|patient|employee|student|customer|client|member|contact|owner|manager|author|holder|applicant|respondent|guardian|spouse|kin|doctor|staff|user)( name)?$/;
const PLACE_OR_THING =
  /\b(city|town|county|state|province|region|district|country|place|street|company|brand|product)\b/;

/** The less the attribute's name says, the more of the values must have a well-known name in them. */
function arePeople({ words, values, isAmongPeople }: Sample): boolean {
  if (PLACE_OR_THING.test(words) || shareOf(values, (text) => isPersonLike(text, 1)) < 0.7) return false;
  const known = shareOf(values, hasKnownName);
  if (!MAY_BE_PERSON.test(words)) return values.length >= 3 && known >= 0.4;
  return known >= 0.15 || (isAmongPeople && shareOf(values, (text) => isPersonLike(text, 2)) >= 0.7);
}

const isDate = (text: string): boolean =>
  /^(\d{1,4}[-/. ]\w{1,9}[-/. ]\d{1,4}|(19|20)\d{6}|\p{L}{3,9}\.? \d\d?,? \d{4})/u.test(text);

const OTHER_EVENT =
  /\b(hire|start|end|join|creat|open|clos|order|admi|visit|issu|expir|regist|found|releas|since|updat|death|died)/;

/** Birth dates spread over decades, lie mostly far back, and fall on any day, unlike the dates of a series. */
function areBirthDates({ words, values, isAmongPeople }: Sample): boolean {
  if (OTHER_EVENT.test(words) || !(isAmongPeople || NO_MEANING.test(words))) return false;
  const days = values.filter((text) => isDate(text) && !text.includes(':'));
  const thisYear = new Date().getFullYear();
  const ages = days
    .map((text) => thisYear - Number(/(19|20)\d\d/.exec(text)?.[0]))
    .filter((age) => age >= 0 && age <= 110);
  ages.sort((a, b) => a - b);
  const [youngest = 0, middle = 0, oldest = 0] = [ages[0], ages[ages.length >> 1], ages.at(-1)];
  const isSpread = oldest - youngest >= 15 && middle >= 22;
  return (
    ages.length >= Math.max(3, 0.9 * values.length) && isSpread && shareOf(days, (text) => text.endsWith('-01')) < 0.5
  );
}

const NO_ANSWER =
  /^(other|unknown|none|n a|not (stated|known|given|specified)|prefer not.*|declined.*|refused|independent)$/;

/** Whether most answers have one of the words. A sample has each only once, so "Other" must not count against it. */
function areMostly(values: readonly string[], ...vocabularies: RegExp[]): boolean {
  const answers = values.map(plainWords).filter((answer) => !NO_ANSWER.test(answer));
  const fits = (answer: string): boolean => answer.length <= 60 && vocabularies.some((words) => words.test(answer));
  return answers.length >= 2 && shareOf(answers, fits) >= 0.6;
}

/** One of the kinds of data that the law protects most. Its values may be codes, but not sums or rates. */
function specialCategory(kind: string, name: string, likely?: Detector['likely']): Detector {
  const summed = '(count|total|rate|ratio|pct|percent|share|date|year)';
  return {
    kind,
    plural: `categories of ${kind}`,
    level: 'P4',
    name: new RegExp(`(?<!\\b${summed}\\b.*)\\b(${name})\\b(?!.*\\b${summed}\\b)`),
    value: (text) => /\p{L}|^\d\d?$/u.test(text),
    likely,
    marksPeople: true,
  };
}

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
    name: /\b(iban|bank (account|acct)|(?<!\b(gl|ledger) )(account|acct?|a c) ?(number|num|no|nr)|sort ?code|routing|bsb|kontonummer)\b/,
    value: isAccountNumber,
    certain: (text) => isIban(text) || /^\d\d-\d\d-\d\d[ /]+\d{8}$/.test(text),
    likely: ({ words, values }) =>
      /^(account|acct?|konto)$/.test(words) && shareOf(values, (text) => /^\d{8,17}$/.test(text)) >= 0.7,
  },
  {
    kind: 'national ID',
    plural: 'national IDs',
    level: 'P4',
    name: /\b(ssn|sin|nino|nhs (number|no)|soc(ial)? (sec(urity)?|insurance)|national (id|insurance|identity)|passport|tax ?(payer )?id|drivers? licen[cs]e|aadhaar|cpf|dni|bsn|personnummer)\b/,
    value: (text) => /^[\p{L}\d ./-]{6,20}$/u.test(text) && digitsOf(text).length >= 5,
    certain: isKnownNationalId,
    marksPeople: true,
  },
  specialCategory(
    'ethnic origin',
    'ethnic(ity| group| origin| background)?|racial|caste',
    ({ words, values, isAmongPeople }) =>
      (words === 'race' && isAmongPeople) ||
      (areMostly(values, ethnicGroups, looseEthnicGroups) &&
        (/\brace\b/.test(words) ||
          values.map(plainWords).some((answer) => ethnicGroups.test(answer)) ||
          ['white', 'black', 'asian'].every((group) => values.map(plainWords).includes(group)))),
  ),
  specialCategory('religion', 'religio(n|us)|faith', ({ values }) => areMostly(values, religions)),
  specialCategory('sexual orientation', 'sexual(ity| orientation)|gender identity|transgender', ({ values }) =>
    areMostly(values, orientations),
  ),
  specialCategory('political opinion', 'politic(s|al)|party affiliation|voting intention', ({ values }) =>
    areMostly(values, parties),
  ),
  specialCategory('union membership', '(trade|labou?r) union|union member(ship)?'),
  specialCategory(
    'health',
    'diagnos[ie]s|icd|(medical|health) (condition|history|status)s?|medications?|disabilit(y|ies)|allerg(y|ies)|blood (type|group)|hiv|symptoms?',
    ({ values }) =>
      areMostly(values, conditions) ||
      // Codes of the International Classification of Diseases, and blood groups.
      (values.length >= 3 && shareOf(values, (text) => /^([A-TV-Z]\d\d\.\d{1,4}|(A|B|AB|O)[+-])$/.test(text)) >= 0.6),
  ),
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
    name: /\b(dob|d o b|born|birth ?(date|day|dt)|date ?(of ?)?birth|date de naissance|fecha de nacimiento|geburtsdatum)\b/,
    value: isDate,
    likely: areBirthDates,
    marksPeople: true,
  },
  {
    kind: 'phone number',
    plural: 'phone numbers',
    level: 'P3',
    name: /\b((tele|cell)?phone|tel(efono?)?|mobile|cell|fax|whatsapp|(contact|home|work|daytime) ?(number|num|no|nr))\b/,
    value: isPhone,
    certain: isDialled,
    likely: ({ words, values, isAmongPeople }) =>
      (isAmongPeople || NO_MEANING.test(words) || /\bcontact\b/.test(words)) &&
      values.length >= 3 &&
      shareOf(values, (text) => /^0[1-9]\d{8,9}$/.test(text)) >= 0.9,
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
    kind: 'postcode',
    plural: 'postcodes',
    level: 'P3',
    name: /\b(post(al)? ?code|zip( ?code)?|code postal|plz)\b/,
    value: isAddressCode,
  },
  {
    kind: 'house number',
    plural: 'house numbers',
    level: 'P3',
    name: /\b(street|house) (number|num|no)\b/,
    value: isAddressCode,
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
    name: /\b((first|last|given|family|middle|maiden|full|contact|customer|client|patient|person|employee|student|member) ?name|surname|forename|[fl]name|prenom|vorname|nachname)\b/,
    value: (text) => /^[\p{L}\p{M}][\p{L}\p{M} .,'’-]{0,60}$/u.test(text),
    likely: arePeople,
    marksPeople: true,
  },
];
