import { Dice, type Noisy } from './noisy-records.ts';

type Shape = { count: number; seed?: number; noise?: number };

function shuffled<T>(dice: Dice, items: readonly T[]): T[] {
  const keyed = items.map((item) => ({ item, key: dice.next() }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}

/**
 * A small shop's listings against a large one's. Only `shared` of the small one's have a partner. Products come in
 * families that differ in a colour, a size or a model number, and accessories name the models that they fit. With
 * `misplaced`, a brand or model number stands in the title or the description, and its own attribute is empty.
 */
export function listings(shape: Shape & { small?: number; shared?: number; misplaced?: number }): Noisy[] {
  const { count, seed = 1, noise = 1, small = 0.1, shared = 0.35, misplaced = 0.15 } = shape;
  const dice = new Dice(seed);
  const slips = (share: number): boolean => dice.chance(share * noise);
  const some = (most: number, words: readonly string[]): string[] =>
    Array.from({ length: dice.below(most + 1) }, () => dice.common(words));
  const [brands, lines, colours, puffs] = [count / 40, count / 5, 10, 400].map((size) => dice.words(size));
  const kinds = dice.words(count / 150).map((name) => ({ name, other: dice.words(1)[0], traits: dice.words(25) }));
  const records: Noisy[] = [];
  let lastModel = '';
  for (let entity = 0; records.length < count;) {
    const [brand, kind, line] = [dice.common(brands), dice.common(kinds), some(2, lines)];
    const traits = [
      dice.common(kind.traits),
      ...some(4, kind.traits),
      ...(dice.chance(0.15) ? ['for', lastModel] : []),
    ];
    const [series, unit] = [dice.letters(dice.below(4)), dice.pick(['GB', 'ft', 'in', 'W', 'pack'])];
    let [number, size, colour] = [100 + dice.below(series ? 9000 : 900_000), 1 + dice.below(16), dice.pick(colours)];
    let price = 5 * 2 ** (7 * dice.next());
    const isStocked = dice.chance(small * 2);
    do {
      const change = dice.next();
      if (change < 0.35) colour = dice.pick(colours.filter((other) => other !== colour));
      else if (change < 0.7) [size, price] = [size * 2, price * 1.3];
      if (change >= 0.35 || !series) number += 1 + dice.below(20);
      const model = `${number}${series ? colour.slice(0, 2).toUpperCase() : ''}`;
      lastModel = series + model;
      const listing = (source: number): Noisy['values'] => {
        const code = series + (series ? dice.pick(['', '', '-', ' ']) : '') + model;
        const [movesBrand, movesCode] = [dice.chance(misplaced), dice.chance(misplaced)];
        const isInTitle = dice.chance(movesCode ? 0.7 : [0.25, 0.5][source]);
        const words = [
          ...line.filter(() => !slips(0.15)),
          ...shuffled(dice, [
            ...traits.filter(() => !slips(0.25)),
            ...(slips(0.15) ? [] : [`${size}${dice.pick(['', ' ', '-'])}${unit}`]),
            ...(isInTitle ? [code] : []),
          ]),
          slips(0.2) ? kind.other : kind.name,
          ...some(source * 4 * noise, kind.traits),
          ...some(2 * noise, puffs),
          ...(slips(0.3) ? [] : [colour]),
        ].map((word) => (slips(0.03) ? word.slice(0, 4) : word));
        const ownCode = source === 1 && slips(0.12) ? dice.letters(2) + dice.digits(5) : code;
        return {
          title: [...(movesBrand || !slips(0.15) ? [brand] : []), ...words].join(' '),
          brand: movesBrand ? null : `${brand}${slips(0.1) ? ' Inc' : ''}`,
          model: movesCode || slips([0.03, 0.2][source]) ? null : ownCode,
          price: slips(0.12) ? null : (price * 2 ** (noise * (dice.next() - dice.next()) * 0.7)).toFixed(2),
          details: slips(0.3)
            ? null
            : shuffled(dice, [...some(50, puffs), ...some(8, kind.traits), ...(movesCode ? [code] : [])]).join(' '),
        };
      };
      const sources = isStocked && dice.chance(0.5) ? (dice.chance(shared) ? [0, 1] : [0]) : [1];
      for (const source of sources) records.push({ entity, source, values: listing(source) });
      entity += 1;
    } while (dice.chance(0.6));
  }
  return shuffled(dice, records).sort((a, b) => a.source - b.source);
}

/**
 * People of the past, with up to twenty records each. A record is a worn copy of an earlier one, so errors add up. Names
 * are common, come with titles and in several forms, and fill four attributes. Relatives share a name and a place.
 */
export function notables({ count, seed = 1, noise = 1 }: Shape): Noisy[] {
  const dice = new Dice(seed);
  const slips = (share: number): boolean => dice.chance(share * noise);
  const [givenNames, surnames, trades] = [600, count / 6, 250].map((size) => dice.words(size));
  const towns = dice.words(count / 25).map((name) => ({ name, area: dice.letters(2) + dice.below(30) }));
  const veryCommon = <T>(items: readonly T[]): T => items[Math.floor((items.length + 1) ** dice.next()) - 1];
  const newHome = () => ({ given: veryCommon(givenNames), surname: dice.common(surnames), town: veryCommon(towns) });
  const postcodeIn = (area: string): string => `${area} ${dice.digits(1)}${dice.letters(2)}`;
  const records: Noisy[] = [];
  let home = newHome();
  for (let entity = 0; records.length < count; entity += 1) {
    home = dice.chance(0.08) ? { ...home, given: dice.chance(0.4) ? home.given : veryCommon(givenNames) } : newHome();
    const { given, surname, town } = home;
    const [middle, seat] = [veryCommon(givenNames), dice.pick(towns).name];
    const rank = `${dice.pick(['1st', '2nd', '3rd', '4th'])} ${dice.pick(['Baronet', 'Baronet', 'Baron', 'Earl'])}`;
    const forms = [`${given} ${surname}`, `${given} ${middle} ${surname}`];
    if (dice.chance(0.4)) forms.push(`${given[0]}. ${middle[0]}. ${surname}`, `${given.slice(0, 3)}y ${surname}`);
    if (dice.chance(0.15)) forms.push(`Sir ${given} ${surname}, ${rank}`, `${given} ${surname}, ${rank} of ${seat}`);
    if (dice.chance(0.1)) forms.push(`${given} ${dice.common(surnames)}`, `Lord ${seat}`);
    const day = new Date(
      Date.UTC(1900 - Math.floor(400 * dice.next() ** 3), 0, dice.chance(0.3) ? 1 : dice.below(365)),
    );
    const copies = [
      {
        name: dice.pick(forms),
        born: day.toISOString().slice(0, 10),
        place: town.name,
        postcode: postcodeIn(town.area),
        sex: givenNames.indexOf(given) % 6 === 5 ? 'female' : 'male',
        trade: veryCommon(trades),
      } as Noisy['values'],
    ];
    for (let more = dice.below(20); more > 0; more -= 1) {
      const copy = { ...(dice.chance(0.5) ? copies[0] : dice.pick(copies)) };
      if (slips(0.35)) copy.name = dice.pick(forms);
      if (slips(0.2)) copy.name = dice.typo(copy.name!);
      if (slips(0.05)) copy.name = copy.name!.split(' ')[0] || given;
      if (slips(0.22))
        copy.born &&= copy.born.replace(new RegExp(`(?<=^.{${dice.pick([2, 3, 5, 6, 8, 9])}}).`), dice.digits(1));
      if (slips(0.12)) copy.place = towns[(towns.indexOf(town) + 1 + dice.below(2)) % towns.length].name;
      if (slips(0.15)) copy.postcode &&= dice.chance(0.6) ? postcodeIn(town.area) : dice.typo(copy.postcode);
      if (slips(0.1)) copy.trade = veryCommon(trades);
      for (const [name, share] of Object.entries({ born: 0.15, place: 0.08, postcode: 0.15, sex: 0.14, trade: 0.35 }))
        if (slips(share)) copy[name] = null;
      copies.push(copy);
    }
    for (const { name, ...rest } of copies) {
      const [first, ...others] = name!.trim().split(' ');
      const last = others.at(-1) ?? null;
      records.push({ entity, source: 0, values: { name, short: `${first} ${last ?? ''}`, first, last, ...rest } });
    }
  }
  return shuffled(dice, records);
}
