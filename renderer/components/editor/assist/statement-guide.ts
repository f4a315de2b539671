export type StatementGuide = Readonly<{
  /** Its opening words. */
  label: string;
  summary: string;
  /** Each `#{name}` is a place to fill in. A number needs `1:` before it, or it is read as the place's index. */
  template: string;
  example: string;
}>;

const joined = 'WITH #{dataset} AS #{other} ON #{column} == #{other}.#{its_column};';
const joinedExample = 'WITH customers AS c ON customer == c.name;';

function join(label: string, summary: string): StatementGuide {
  return { label, summary, template: `${label} ${joined}`, example: `${label} ${joinedExample}` };
}

function guide(summary: string, template: string, example: string): StatementGuide {
  return { label: /^[A-Z ]+/.exec(template)?.[0].trim() ?? template, summary, template, example };
}

/** The most used come first. */
export const statementGuides: readonly StatementGuide[] = [
  guide('Add or change a column', 'SELECT *, #{value} AS #{name};', 'SELECT *, amount * 2 AS doubled;'),
  guide('Keep only some columns', 'SELECT #{columns};', 'SELECT id, customer;'),
  guide('Keep the rows that meet a condition', 'FILTER #{condition};', "FILTER amount > 10 AND note != 'late';"),
  guide('Start from a dataset, or from a labelled step', 'USE #{dataset};', 'USE customers;'),
  guide('Give a column another name', 'RENAME #{column} TO #{name};', 'RENAME note TO remark;'),
  guide('Remove columns', 'DROP #{column};', 'DROP note, day;'),
  guide(
    'Remove the columns that have a property',
    "DROP COLUMNS(#{key} == '#{value}');",
    "DROP COLUMNS(privacy IN ('P3', 'P4'));",
  ),
  guide('Run a function on each of some columns', 'APPLY #{function} TO #{column};', 'APPLY trim TO customer, note;'),
  guide(
    'Summarise the rows that share a key',
    'GROUP #{count()} AS #{count} BY #{column};',
    'GROUP count() AS orders, sum(amount) AS total BY customer;',
  ),
  guide('Sort the rows', 'ORDER BY #{column};', 'ORDER BY amount DESC, id;'),
  guide('Remove repeated rows', 'DISTINCT;', 'DISTINCT;'),
  guide('Keep the first row for each key', 'DISTINCT BY #{column};', 'DISTINCT BY customer;'),
  join('LEFT JOIN', 'Add the columns of a dataset, and keep every row'),
  join('JOIN', 'Add the columns of a dataset, and keep the rows that match'),
  guide(
    'Cut text into several columns',
    "SPLIT #{column} ON '#{,}' INTO #{first}, #{second};",
    "SPLIT note ON '/' INTO before, after;",
  ),
  guide('Fill empty values from the row above', 'FILL #{column} DOWN;', 'FILL customer DOWN;'),
  guide('Fill empty values with a value', 'FILL #{column} WITH #{value};', "FILL note WITH 'none';"),
  guide(
    'Replace a piece of text wherever it stands',
    "REPLACE '#{old}' WITH '#{new}' IN #{column};",
    "REPLACE '/' WITH '-' IN note;",
  ),
  guide(
    'Change whole values into others',
    "RECODE #{column} ('#{old}' TO '#{new}');",
    "RECODE note ('n/a' TO null, 'late' TO 'Late');",
  ),
  guide('Keep the first rows', 'LIMIT #{1:100};', 'LIMIT 100;'),
  guide('Keep a random choice of rows, the same each time', 'SAMPLE #{1:10} PERCENT;', 'SAMPLE 1000 SEED 7;'),
  join('LOOKUP', 'Add the matching values of a dataset, and never repeat a row'),
  guide('Add the rows of another dataset', 'UNION ALL WITH #{dataset};', 'UNION ALL WITH customers;'),
  guide('Make one row for each key, with the other values in arrays', 'MERGE BY #{column};', 'MERGE BY customer;'),
  guide(
    'Add ranks or running totals, and keep every row',
    'WINDOW #{row_number()} AS #{position} BY #{column} ORDER BY #{sort_column};',
    'WINDOW sum(amount) AS so_far BY customer ORDER BY day;',
  ),
  guide(
    'Add a moving average or total',
    'WINDOW #{avg(amount)} AS #{name} ORDER BY #{sort_column} ROWS #{1:6} PRECEDING;',
    'WINDOW sum(amount) AS that_week ORDER BY day RANGE BETWEEN 3 DAYS PRECEDING AND 3 DAYS FOLLOWING;',
  ),
  guide(
    'Make a column for each value, and summarise the rows into them',
    'PIVOT #{sum(amount)} FOR #{column} BY #{key};',
    'PIVOT sum(amount) FOR year(day) BY customer;',
  ),
  guide(
    'Turn all other columns into rows',
    'UNPIVOT * EXCEPT (#{key}) INTO #{name}, #{value};',
    'UNPIVOT * EXCEPT (id, day) INTO fact, value;',
  ),
  guide(
    'Pair each row with at most one row of a dataset, closest first',
    `MATCH ${joined.slice(0, -1)} ORDER BY #{closeness};`,
    'MATCH WITH customers AS c ON customer == c.name ORDER BY abs(id - c.id);',
  ),
  guide(
    'Make a column for each field of a record',
    'FLATTEN #{column};',
    "SELECT record('city', note) AS address; FLATTEN address;",
  ),
  guide('Make one row for each element of an array', 'EXPLODE #{array};', "EXPLODE split(note, '/') AS part;"),
  guide(
    'Turn listed values into columns of arrays',
    "PIVOT #{column} WHEN '#{value}' SELECT #{amount} AS #{name} MERGE BY #{key};",
    "PIVOT note WHEN 'late' SELECT amount AS late ELSE SELECT amount AS other MERGE BY customer;",
  ),
  guide(
    'Turn groups of columns into rows',
    "UNPIVOT ('#{first}' AS field, #{column} AS value), ('#{second}' AS field, #{next_column} AS value);",
    "UNPIVOT ('customer' AS field, customer AS value), ('note' AS field, note AS value);",
  ),
  join('SEMI JOIN', 'Keep the rows that have a match in a dataset'),
  join('ANTI JOIN', 'Keep the rows that have no match in a dataset'),
  join('RIGHT JOIN', 'Join, and keep every row of the other dataset'),
  join('FULL JOIN', 'Join, and keep every row of both sides'),
  guide(
    'Pair every row with every row of a dataset',
    'CROSS JOIN WITH #{dataset} AS #{other};',
    'CROSS JOIN WITH customers AS c;',
  ),
  guide('Write rows by hand', 'ROWS (#{value} AS #{name});', "ROWS (1 AS id, 'a' AS code), (2 AS id, 'b' AS code);"),
  guide('Shuffle the rows, and forget where each came from', 'UNLINK;', 'UNLINK;'),
  guide('Change nothing; with a label, name the rows for later', 'CHECKPOINT;', 'cleaned: CHECKPOINT;'),
  guide(
    'Leave the upkeep of tamr_id to one statement',
    'HINT(pkmanagement.manual) ',
    'HINT(pkmanagement.manual) FILTER amount > 10;',
  ),
];

/** A template as help shows it. */
export function shapeOf({ template }: StatementGuide): string {
  return template.replace(/#\{(?:\d:)?(.*?)\}/g, '$1');
}
