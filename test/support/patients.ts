const FIRST = ['Odile', 'Tobias', 'Marisol', 'Anselm', 'Ingrid', 'Kofi', 'Yara'];
const LAST = ['Varenne', 'Quill', 'Etxeberri', 'Okoro', 'Solvang', 'Brandt', 'Nakamura', 'Pell', 'Dunmore'];
const DISTRICTS = ['LS6', 'LS6', 'LS6', 'M14', 'M14', 'SW1A', 'B29'];
const CONDITIONS = ['asthma', 'diabetes', 'gout', 'migraine'];

/** Invented patients with these numbers, as CSV. A few birth years are common and the rest are rare. */
export function patients(from: number, to: number, more?: string) {
  const lines = Array.from({ length: to - from }, (_, index) => {
    const n = from + index;
    const draw = (salt: number, size: number) => Math.floor(Math.abs(Math.sin(n * 12.9898 + salt) * 43758.5453)) % size;
    const year = n % 9 === 0 ? 1925 + draw(1, 50) : 1980 + draw(1, 4);
    return [
      5000 + n,
      `${FIRST[draw(2, 7)]} ${LAST[draw(3, 9)]}`,
      `patient${n}@mail.example`,
      `${year}-0${1 + draw(4, 9)}-${10 + draw(5, 18)}`,
      draw(6, 2) ? 'F' : 'M',
      `${DISTRICTS[draw(7, 7)]} ${draw(8, 10)}AB`,
      CONDITIONS[draw(9, 4)],
      50 + draw(10, 60),
      ...(more ? [`${more}-${n}`] : []),
    ].join();
  });
  return `patient_id,full_name,email,birth_date,sex,postcode,condition,weight_kg${more ? `,${more}` : ''}\n${lines.join('\n')}\n`;
}

/** How many rows share each row's key. */
export function groupSizes<Row>(rows: Row[], keyOf: (row: Row) => unknown) {
  const keys = rows.map((row) => JSON.stringify(keyOf(row)));
  const sizes = new Map<string, number>();
  for (const key of keys) sizes.set(key, (sizes.get(key) ?? 0) + 1);
  return keys.map((key) => sizes.get(key) ?? 0);
}

/** The lines of `patients` after the header, as birth year, sex and district. */
export const indirectOf = (csv: string) =>
  csv
    .trim()
    .split('\n')
    .slice(1)
    .map((line) => line.split(','))
    .map((cells) => [cells[3].slice(0, 4), cells[4], cells[5].split(' ')[0]]);
