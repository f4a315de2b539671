import type { LucideIcon } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { containsText } from './format.ts';
import { Popover, SearchItem, SearchList } from './menu.tsx';

const MAX_LISTED = 200;

export type Option<Value> = Readonly<{ id: string; label: string; icon: LucideIcon; detail?: string; value: Value }>;

type PickerProps<Value> = Readonly<{
  label: string;
  trigger: ReactElement;
  options: readonly Option<Value>[];
  onPick: (value: Value) => void;
}>;

/** Picks one of many options, which typing narrows. */
export function Picker<Value>({ label, trigger, options, onPick }: PickerProps<Value>): ReactNode {
  return (
    <Popover label={label} trigger={trigger}>
      {(close) => (
        <SearchList label={label}>
          {(search) =>
            options
              .filter((option) => containsText(`${option.label} ${option.detail ?? ''}`, search))
              .slice(0, MAX_LISTED)
              .map(({ id, label: text, icon, detail, value }) => (
                <SearchItem
                  key={id}
                  id={id}
                  icon={icon}
                  detail={detail}
                  onSelect={() => {
                    close();
                    onPick(value);
                  }}
                >
                  {text}
                </SearchItem>
              ))
          }
        </SearchList>
      )}
    </Popover>
  );
}
