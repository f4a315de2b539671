import { ArrowDown, ArrowUp, SearchX, Undo2 } from 'lucide-react';
import { useRef, useState, type ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { EmptyState, Loaded } from '#renderer/ui/feedback.tsx';
import { SearchInput, TextInput } from '#renderer/ui/fields.tsx';
import { formatCount, plural } from '#renderer/ui/format.ts';
import { Spacer, Toolbar } from '#renderer/ui/layout.tsx';
import listStyles from '#renderer/ui/list.module.css';
import { Heading, List, useListWindow, WindowedRows } from '#renderer/ui/list.tsx';
import { useDebounced } from '#renderer/ui/use-debounced.ts';
import type { ValueCount, ValueOrder } from '#shared/features/cleanup.ts';
import styles from './cleanup.module.css';
import type { Editing, Subject } from './pane-props.ts';
import { ValueText } from './value-text.tsx';

const SEARCH_DELAY = 150;

export function ValuePane({ subject, ...editing }: Editing & { subject: Subject }): ReactNode {
  const [search, setSearch] = useState('');
  const [order, setOrder] = useState<ValueOrder>({ by: 'count', descending: true });
  const query = useCommand(
    'values.list',
    { ...subject, search: useDebounced(search, SEARCH_DELAY), order },
    { live: true },
  );
  const { values = [], valueCount } = query.data ?? {};
  const list = useRef<HTMLDivElement>(null);
  const window = useListWindow(list, values.length);

  const heading = (by: ValueOrder['by'], label: string): ReactNode => (
    <Heading
      numeric={by === 'count'}
      aria-sort={order.by !== by ? undefined : order.descending ? 'descending' : 'ascending'}
    >
      <button
        type="button"
        onClick={() => setOrder({ by, descending: order.by === by ? !order.descending : by === 'count' })}
      >
        {label}
        {order.by === by && (order.descending ? <ArrowDown /> : <ArrowUp />)}
      </button>
    </Heading>
  );

  return (
    <section className={styles.pane} aria-label="Values">
      <Toolbar>
        <h3>Values</h3>
        <SearchInput label="Search values" value={search} onChange={setSearch} />
        <Spacer />
        {valueCount !== undefined && (
          <span className={styles.remark}>
            {values.length < valueCount && `First ${formatCount(values.length)} of `}
            {plural(valueCount, 'value')}
          </span>
        )}
      </Toolbar>
      <Loaded query={query}>
        {() =>
          values.length === 0 ? (
            <EmptyState icon={SearchX} title={search ? 'No values match' : 'No rows'} />
          ) : (
            <List
              ref={list}
              label="Values"
              columns="1fr 72px 1fr"
              head={
                <>
                  {heading('value', 'Value')}
                  {heading('count', 'Rows')}
                  <Heading>Change to</Heading>
                </>
              }
            >
              <WindowedRows window={window} items={values}>
                {(item) => <ValueRow key={JSON.stringify(item.value)} item={item} {...editing} />}
              </WindowedRows>
            </List>
          )
        }
      </Loaded>
    </section>
  );
}

function ValueRow({ item, choices, onChange }: Editing & { item: ValueCount }): ReactNode {
  const { value, count } = item;
  const outcome = choices.outcome(value);
  const isChanged = outcome !== value;
  const change = (to: string | null): void => onChange(choices.type(item, to));
  return (
    <div role="row" className={listStyles.row}>
      <div role="cell" className={listStyles.text}>
        <ValueText value={value} />
      </div>
      <div role="cell" className={listStyles.number}>
        {formatCount(count)}
      </div>
      <div role="cell" className={styles.outcome} data-changed={isChanged}>
        <TextInput
          aria-label={`Change ${value ?? 'null'} to`}
          placeholder={outcome === null ? 'null' : undefined}
          value={outcome ?? ''}
          onChange={(typed) => change(typed === '' ? null : typed)}
        />
        {isChanged && <IconButton icon={Undo2} label={`Keep ${value ?? 'null'}`} onClick={() => change(value)} />}
      </div>
    </div>
  );
}
