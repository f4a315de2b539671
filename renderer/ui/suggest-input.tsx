import { useId, useState, type KeyboardEvent, type ReactNode } from 'react';
import styles from './fields.module.css';
import { TextInput, type TextInputProps } from './fields.tsx';
import { containsText } from './format.ts';

const MAX_SUGGESTIONS = 8;

/** A text field that offers values. What was typed stands unless the user picks one. */
export function SuggestInput({
  suggestions,
  ...props
}: TextInputProps & { suggestions: readonly string[] }): ReactNode {
  const listId = useId();
  const [open, setOpen] = useState(false);
  const [active, setActive] = useState(-1);
  const shown = open
    ? suggestions.filter((text) => text !== props.value && containsText(text, props.value)).slice(0, MAX_SUGGESTIONS)
    : [];

  function change(value: string, keepOpen: boolean): void {
    props.onChange(value);
    setActive(-1);
    setOpen(keepOpen);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const picked = shown[active];
    if (event.key === 'ArrowDown') {
      setOpen(true);
      setActive(Math.min(active + 1, Math.max(0, shown.length - 1)));
    } else if (event.key === 'ArrowUp') setActive(Math.max(active - 1, -1));
    else if (event.key === 'Enter' && picked !== undefined) change(picked, false);
    else if (event.key === 'Escape' && shown.length > 0) setOpen(false);
    else return;
    event.preventDefault();
  }

  return (
    <span className={styles.suggest}>
      <TextInput
        {...props}
        role="combobox"
        aria-autocomplete="list"
        aria-expanded={shown.length > 0}
        aria-controls={listId}
        aria-activedescendant={shown[active] === undefined ? undefined : `${listId}-${active}`}
        onChange={(value) => change(value, true)}
        onClick={() => setOpen(true)}
        onBlur={() => setOpen(false)}
        onKeyDown={onKeyDown}
      />
      <ul id={listId} role="listbox" aria-label="In use" hidden={shown.length === 0}>
        {shown.map((text, index) => (
          <li
            key={text}
            id={`${listId}-${index}`}
            role="option"
            aria-selected={index === active}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => change(text, false)}
          >
            {text}
          </li>
        ))}
      </ul>
    </span>
  );
}
