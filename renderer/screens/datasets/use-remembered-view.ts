import { useCallback, useEffect, useMemo } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { storageKey } from '#renderer/api/rights.ts';
import { UNARRANGED, withNames } from '#renderer/components/grid/arrangement.ts';
import type { Arrangement, KeptArrangement } from '#renderer/components/grid/arrangement.ts';
import { isCleared, type Clearance } from '#shared/features/privacy.ts';
import type { DatasetDetail } from '#shared/model.ts';

const STORE = 'dataset-views';
/** Starts the stored name of an attribute, which is its ID so that it survives a rename, or that of row metadata. */
const [ATTRIBUTE, METADATA] = ['#', ':'];

const withoutMetadata = (view: Arrangement): Arrangement =>
  withNames(view, (stored) => (stored.startsWith(ATTRIBUTE) ? stored : undefined));

/** By workspace, user and dataset. A filter on row metadata may quote any attribute's value, so none is stored. */
const useViews = create(
  persist<Record<string, Arrangement>>(() => ({}), {
    name: STORE,
    partialize: (views) => Object.fromEntries(Object.entries(views).map(([key, view]) => [key, withoutMetadata(view)])),
  }),
);
// Each change rewrites the whole store, so changes from other windows must be loaded first.
window.addEventListener('storage', ({ key }) => key === STORE && void useViews.persist.rehydrate());

/**
 * The filters, sort, hidden columns and chart that this user last gave the dataset. A filter's value is data, so whatever
 * is about an attribute above the user's clearance is forgotten.
 */
export function useRememberedView({ summary, attributes }: DatasetDetail, clearance: Clearance): KeptArrangement {
  const key = storageKey(summary.id);
  const stored = useViews((views) => views[key]) ?? UNARRANGED;
  const { toName, toStored, isWithheld } = useMemo(() => {
    const byStored = new Map(attributes.map((attribute) => [`${ATTRIBUTE}${attribute.id}`, attribute]));
    const byName = new Map(Array.from(byStored, ([id, { name }]) => [name, id]));
    const withheld = (id: string): boolean => !isCleared(clearance, byStored.get(id)?.privacy ?? 'P1');
    return {
      isWithheld: withheld,
      toName: (id: string) =>
        id.startsWith(METADATA) ? id.slice(1) : withheld(id) ? undefined : byStored.get(id)?.name,
      toStored: (name: string) => byName.get(name) ?? METADATA + name,
    };
  }, [attributes, clearance]);

  useEffect(() => {
    if (!stored.filters.some(({ column }) => isWithheld(column))) return;
    useViews.setState({ [key]: withNames(stored, (id) => (isWithheld(id) ? undefined : id)) });
  }, [key, stored, isWithheld]);

  return [
    useMemo(() => withNames(stored, toName), [stored, toName]),
    useCallback(
      (change) =>
        void useViews.setState((views) => ({
          [key]: withNames(change(withNames(views[key] ?? UNARRANGED, toName)), toStored),
        })),
      [key, toName, toStored],
    ),
  ];
}
