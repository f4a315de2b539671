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

function isNamed({ label }: Option<unknown>, search: string): boolean {
  return label.toLowerCase() === search.trim().toLowerCase();
}

/** Picks one of many options, which typing narrows. One whose whole name was typed comes first. */
export function Picker<Value>({ label, trigger, options, onPick }: PickerProps<Value>): ReactNode {
  return (
    <Popover label={label} trigger={trigger}>
      {(close) => (
        <SearchList label={label}>
          {(search) =>
            options
              .filter((option) => containsText(`${option.label} ${option.detail ?? ''}`, search))
              .sort((a, b) => Number(isNamed(b, search)) - Number(isNamed(a, search)))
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

type AttributesPickerProps = Readonly<{
  label: string;
  trigger: ReactElement;
  attributes: readonly string[];
  isChecked: (attribute: string) => boolean;
  onToggle: (attribute: string) => void;
}>;

/** Stays open while attributes are ticked. */
export function AttributesPicker({
  label,
  trigger,
  attributes,
  isChecked,
  onToggle,
}: AttributesPickerProps): ReactNode {
  return (
    <Popover label={label} trigger={trigger}>
      {() => (
        <SearchList label="Find an attribute">
          {(search) =>
            attributes
              .filter((name) => containsText(name, search))
              .map((name) => (
                <SearchItem
                  key={name}
                  id={JSON.stringify(name)}
                  checked={isChecked(name)}
                  onSelect={() => onToggle(name)}
                >
                  {name}
                </SearchItem>
              ))
          }
        </SearchList>
      )}
    </Popover>
  );
}
