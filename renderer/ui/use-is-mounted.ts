import { useCallback, useEffect, useRef } from 'react';

/** For work that outlives its screen and must then report elsewhere. */
export function useIsMounted(): () => boolean {
  const mounted = useRef(false);
  useEffect(() => {
    mounted.current = true;
    return () => {
      mounted.current = false;
    };
  }, []);
  return useCallback(() => mounted.current, []);
}
