/** Seeded, invented records whose duplicates are known. `entity` is the right answer. */
export type Noisy = { entity: number; source: number; values: Record<string, string | null> };
export type Shape = {
  count: number;
  seed?: number;
  /** The chance that a thing gets another record, and another. */
  repeats?: number;
  /** Scales the chance of every kind of error. */
  noise?: number;
  /** With several, a thing has at most one record in each. */
  sources?: number;
};

export class Dice {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  next(): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  }

  chance = (share: number): boolean => this.next() < share;
  below = (count: number): number => Math.floor(this.next() * count);
  pick = <T>(items: ArrayLike<T>): T => items[this.below(items.length)]!;
  /** Early items are far more common, as names and words are. */
  common = <T>(items: readonly T[]): T => items[Math.floor(8 * (items.length / 8 + 1) ** this.next() - 8)]!;
  digits = (count: number): string => Array.from({ length: count }, () => this.below(10)).join('');
  letters = (count: number): string => Array.from({ length: count }, () => this.pick('ABCDEFGHKLMNPRSTVWXZ')).join('');

  words(count: number): string[] {
    const syllable = (): string =>
      this.pick('b br c ch d f g h j k l m n p r s sh st t v w'.split(' ')) +
      this.pick('a e i o u a e ia ou'.split(' ')) +
      this.pick(['', '', '', 'n', 'r', 'l', 's']);
    return Array.from({ length: count }, () => {
      const word = Array.from({ length: 2 + Number(this.chance(0.4)) }, syllable).join('');
      return word[0]!.toUpperCase() + word.slice(1);
    });
  }

  typo(text: string): string {
    const at = this.below(text.length);
    const added = /\d/.test(text[at]!) ? this.digits(1) : this.letters(1).toLowerCase();
    const [before, here, after] = [text.slice(0, at), text[at]!, text.slice(at + 1)];
    return before + this.pick([added + after, after, here + added + after, after.slice(0, 1) + here + after.slice(1)]);
  }
}

type Values = Noisy['values'];
type Maker = (dice: Dice, count: number, slips: (share: number) => boolean) => () => (source: number) => Values;

function generator(maker: Maker): (shape: Shape) => Noisy[] {
  return ({ count, seed = 1, repeats = 0.4, noise = 1, sources = 1 }) => {
    const dice = new Dice(seed);
    const nextThing = maker(dice, count, (share) => dice.chance(share * noise));
    const records: Noisy[] = [];
    for (let entity = 0; records.length < count; entity += 1) {
      const recordOf = nextThing();
      const first = dice.below(sources);
      let made = 0;
      do {
        const source = (first + made++) % sources;
        records.push({ entity, source, values: recordOf(source) });
        const [place, last] = [dice.below(records.length), records.length - 1];
        [records[place], records[last]] = [records[last]!, records[place]!];
      } while (records.length < count && dice.chance(repeats) && (sources === 1 || made < sources));
    }
    return records;
  };
}

/** Streets lie in postal codes, which lie in cities, which lie in regions. */
function places(dice: Dice, count: number): () => Record<'street' | 'postcode' | 'city' | 'region', string> {
  const [streets, regions] = [dice.words(200 + count / 50), dice.words(12)];
  const cities = dice.words(30 + count / 300).map((city) => ({ city, region: dice.pick(regions) }));
  const areas = Array.from({ length: 60 + count / 40 }, () => ({
    ...dice.common(cities),
    postcode: `${1 + dice.below(9)}${dice.digits(4)}`,
    streets: Array.from({ length: 6 }, () => `${dice.common(streets)} ${dice.pick(['Street', 'Road', 'Avenue'])}`),
  }));
  return () => {
    const { streets: own, ...area } = dice.pick(areas);
    return { street: `${1 + dice.below(300)} ${dice.pick(own)}`, ...area };
  };
}

function worn(dice: Dice, slips: (share: number) => boolean, values: Values, kept = ''): Values {
  const wear = (name: string, value: string | null): string | null => {
    if (value === null || (name !== kept && slips(0.08))) return null;
    const typed = slips(0.1) ? dice.typo(value) : value;
    const short = slips(0.3) ? typed.replace('Street', 'St.').replace('Road', 'Rd').replace('Avenue', 'Ave') : typed;
    return slips(0.1) ? short.toUpperCase() : short;
  };
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, wear(name, value)]));
}

function phoneFormat(dice: Dice, digits: string): string {
  return digits.replace(/(...)(...)(....)/, dice.pick(['($1) $2-$3', '$1-$2-$3', '+1 $1 $2 $3', '$1$2$3']));
}

/** Some share a household, some move, and some have their names the wrong way round. */
export const people = generator((dice, count, slips) => {
  const [givenNames, surnames, place] = [dice.words(1500), dice.words(2000 + count / 10), places(dice, count)];
  const newHome = () => ({
    surname: dice.common(surnames),
    address: place(),
    phone: `${2 + dice.below(8)}${dice.digits(9)}`,
  });
  let home = newHome();
  return () => {
    if (!dice.chance(0.2)) home = newHome();
    const { surname, address, phone } = home;
    const given = dice.common(givenNames);
    const born = new Date(Date.UTC(1935, 0, 1 + dice.below(25_000))).toISOString().slice(0, 10);
    const email = `${given}.${surname}${dice.digits(dice.below(3))}@${dice.pick(['mail', 'post', 'inbox'])}.example`;
    return () => {
      const first = slips(0.05) ? given.slice(0, dice.pick([1, 3])) : given;
      const swapped = slips(0.03);
      return worn(dice, slips, {
        given: swapped ? surname : first,
        surname: swapped ? first : surname,
        born,
        ...(slips(0.06) ? place() : address),
        phone: dice.chance(0.3) ? null : phoneFormat(dice, phone),
        email: dice.chance(0.4) ? null : email.toLowerCase(),
      });
    };
  };
});

/** Branches of a chain share a name, and neighbours in one building an address. Neither are duplicates. */
export const organisations = generator((dice, count, slips) => {
  const [names, trades, place] = [dice.words(1000 + count), dice.words(60), places(dice, count)];
  const newName = (): string =>
    `${dice.common(names)} ${dice.chance(0.5) ? `${dice.pick(names)} ` : ''}${dice.common(trades)}`;
  const chains = Array.from({ length: 5 + count / 200 }, newName);
  let building = place();
  return () => {
    if (!dice.chance(0.15)) building = place();
    const [name, address, phone] = [
      dice.chance(0.1) ? dice.pick(chains) : newName(),
      building,
      `${2 + dice.below(8)}${dice.digits(9)}`,
    ];
    const forms = dice.pick([['Inc.', 'Incorporated', ''], ['Ltd', 'Limited', ''], ['& Co', 'and Company'], ['']]);
    return () =>
      worn(
        dice,
        slips,
        {
          name: `${slips(0.1) ? 'The ' : ''}${name} ${dice.pick(forms)}`.trim(),
          ...address,
          phone: dice.chance(0.3) ? null : phoneFormat(dice, slips(0.1) ? `8${dice.digits(9)}` : phone),
        },
        'name',
      );
  };
});

/** Families of variants that differ only in a model number or a size, under titles that each shop words its own way. */
export const products = generator((dice, count, slips) => {
  const [brands, kinds, traits] = [
    dice.words(20 + count / 100),
    dice.words(40 + count / 200),
    dice.words(300 + count / 10),
  ];
  const newFamily = () => ({
    brand: dice.common(brands),
    kind: dice.common(kinds),
    traits: Array.from({ length: 2 + dice.below(4) }, () => dice.common(traits)),
    series: dice.letters(2 + dice.below(2)),
    number: 100 + dice.below(8000),
    hasModel: dice.chance(0.75),
    unit: dice.pick(['GB', 'ml', 'in', 'W']),
    size: 2 + dice.below(30),
    price: 10 + dice.below(600),
  });
  let family = newFamily();
  return () => {
    if (dice.chance(0.5)) family = newFamily();
    else if (family.hasModel && dice.chance(0.7))
      family = { ...family, number: family.number + 10, price: family.price * 1.1 };
    else family = { ...family, size: family.size * 2, price: family.price * 1.3 };
    const { brand, kind, traits: own, series, number, hasModel, unit, size, price } = family;
    return () => {
      const model = hasModel && !slips(0.05) ? [`${series}${dice.pick(['', '-'])}${number}`] : [];
      const words = [...own.filter(() => !slips(0.2)), kind].map((word) => (slips(0.03) ? dice.typo(word) : word));
      const measure = `${size}${dice.pick(['', ' '])}${unit}`;
      const extra = slips(0.3) ? [dice.pick(['New', 'Free Shipping', 'Retail', dice.common(traits)])] : [];
      const parts = dice.chance(0.5) ? [...model, ...words, measure] : [measure, ...words, '-', ...model];
      return {
        title: [brand, ...parts, ...extra].join(' '),
        brand: slips(0.3) ? null : brand,
        price: slips(0.3) ? null : (price * (0.85 + 0.3 * dice.next())).toFixed(2),
      };
    };
  };
});

export function toCsv(records: readonly Noisy[]): string {
  const names = Object.keys(records[0]!.values);
  const lines = records.map(({ entity, source, values }) => [
    entity,
    source,
    ...Object.values(values).map((value) => (value?.includes(',') ? `"${value}"` : (value ?? ''))),
  ]);
  return [['entity', 'source', ...names], ...lines].map((line) => `${line.join(',')}\n`).join('');
}
