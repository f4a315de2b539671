import type { Operation } from '../plan.ts';
import type { BinaryOperator } from '../syntax.ts';
import { compareTexts } from '../../text-order.ts';

// Conditions on text that is known in advance, such as properties, are decided without the engine.

type Fold = NonNullable<Operation['fold']>;

const truth = (holds: boolean): string => String(holds);

function comparing(holds: (a: string, b: string) => boolean): Fold {
  return ([a = null, b = null]) => (a === null || b === null ? null : truth(holds(a, b)));
}

function connecting(deciding: boolean): Fold {
  return (sides) =>
    sides.includes(truth(deciding)) ? truth(deciding) : sides.includes(null) ? null : truth(!deciding);
}

export const textFolds: Partial<Record<BinaryOperator, Fold>> = {
  '==': comparing((a, b) => a === b),
  '!=': comparing((a, b) => a !== b),
  '<': comparing((a, b) => compareTexts(a, b) < 0),
  '<=': comparing((a, b) => compareTexts(a, b) <= 0),
  '>': comparing((a, b) => compareTexts(a, b) > 0),
  '>=': comparing((a, b) => compareTexts(a, b) >= 0),
};

export const logicFolds: Partial<Record<BinaryOperator, Fold>> = { AND: connecting(false), OR: connecting(true) };

export const foldNot: Fold = ([value = null]) => (value === null ? null : truth(value === 'false'));
export const foldIsNull: Fold = ([value]) => truth(value === null);
export const foldIn: Fold = ([value = null, ...options]) => {
  if (value === null) return null;
  return options.includes(value) ? truth(true) : options.includes(null) ? null : truth(false);
};
