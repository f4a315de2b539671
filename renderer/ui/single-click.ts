const CONTROLS = 'button, a, [role=menuitem], [role=option]';

/**
 * Makes a double-click on a control act once. By the second click the next item of a list, or whatever lay behind a
 * menu or dialog, may be under the pointer. A control that is meant to be clicked in a row has `data-repeats`.
 */
export function ignoreRepeatedClicks(): void {
  let startedOnControl = false;

  function onClick(event: MouseEvent): void {
    // `detail` counts the clicks of a series, and is 0 for a key press.
    if (event.detail === 1) startedOnControl = isControl(event.target);
    else if (event.detail > 1 && startedOnControl) drop(event);
  }

  window.addEventListener('click', onClick, { capture: true });
  window.addEventListener('dblclick', onClick, { capture: true });
  // Holding Enter clicks the focused button again and again.
  window.addEventListener(
    'keydown',
    (event) => event.repeat && event.key === 'Enter' && isControl(event.target) && drop(event),
    { capture: true },
  );
}

function isControl(target: EventTarget | null): boolean {
  return target instanceof Element && target.closest(CONTROLS)?.hasAttribute('data-repeats') === false;
}

function drop(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}
