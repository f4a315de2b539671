/** Common ways to name one thing, as words. The first of each line stands for the rest. */
export const synonyms: readonly (readonly string[])[] = [
  ['postal code', 'zip code', 'post code', 'postcode', 'zipcode', 'postalcode', 'zip', 'postal'],
  ['last name', 'family name', 'surname', 'lastname', 'lname'],
  ['first name', 'given name', 'forename', 'firstname', 'fname'],
  ['phone', 'telephone number', 'phone number', 'phone no', 'telephone', 'tel'],
  ['email', 'e mail address', 'email address', 'e mail'],
  ['birth date', 'birthdate', 'birthday', 'dob'],
  ['number', 'no', 'nr', 'num', 'nbr'],
  ['city', 'town'],
  ['gender', 'sex'],
  ['company', 'organization', 'organisation'],
  ['customer', 'client'],
  ['supplier', 'vendor'],
  ['percent', 'percentage', 'pct'],
  ['website', 'web site', 'homepage'],
  ['start', 'begin'],
];

/** They can be left out of a name without changing it. */
export const fillers: ReadonlySet<string> = new Set(['of', 'the', 'de', 'du']);

/** They say what form a value has, and not what it is about. */
export const formWords: ReadonlySet<string> = new Set('name code number value text id date amount'.split(' '));

/** They single out one of several attributes with like values, so a name that has one never matches a name without it. */
export const qualifiers: ReadonlySet<string> = new Set(
  `first last middle maiden start end from to min max minimum maximum old new previous next current prior original
   billing shipping bill ship delivery mailing home work office mobile fax origin destination departure arrival pickup
   dropoff source target sender recipient receiver buyer seller customer supplier parent child primary secondary
   alternate gross net total average created updated modified deleted open close opened closed in out before after
   birth death actual planned expected estimated high low left right debit credit import export manager spouse away
   winner loser not non`.split(/\s+/),
);
