import { useEffect, useEffectEvent, useRef } from "react";

/** Polling stops when a run ends, just before its last records have been fetched. */
export function useRefetchWhenEnded(live: boolean, refetch: () => unknown) {
  const wasLive = useRef(live);
  const fetchTheRest = useEffectEvent(refetch);
  useEffect(() => {
    if (wasLive.current && !live) fetchTheRest();
    wasLive.current = live;
  }, [live]);
}
