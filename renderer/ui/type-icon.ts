import {
  Braces,
  Brackets,
  Calendar,
  CalendarClock,
  Clock,
  Hash,
  ToggleLeft,
  Type,
  type LucideIcon,
} from 'lucide-react';
import type { DataType } from '#shared/data-type.ts';

export const typeIcons: Readonly<Record<DataType['kind'], LucideIcon>> = {
  null: Type,
  string: Type,
  integer: Hash,
  long: Hash,
  decimal: Hash,
  double: Hash,
  boolean: ToggleLeft,
  date: Calendar,
  time: Clock,
  timestamp: CalendarClock,
  array: Brackets,
  record: Braces,
};
