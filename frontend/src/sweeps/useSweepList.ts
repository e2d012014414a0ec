import { useQuery } from "@tanstack/react-query";
import { http, LIVE, type Schemas } from "../api/client";
import { useRefetchWhenEnded } from "../api/useRefetchWhenEnded";
import { isChanging, type Sweep } from "./status";

interface Lists {
  trials: Schemas["Trial"];
  configurations: Schemas["Configuration"];
  importance: Schemas["Importance"];
}

/** One of a sweep's lists, whole, and kept fresh while the sweep goes on. */
export function useSweepList<List extends keyof Lists>(sweep: Sweep, list: List) {
  const live = isChanging(sweep);
  const path = `/api/sweeps/{id}/${list as keyof Lists}` as const;
  const params = { path: { id: sweep.id }, query: { limit: sweep.trials } };
  const query = useQuery({
    queryKey: [path, sweep.id],
    queryFn: async () =>
      (await http.GET(path, { params })).data as unknown as { items: Lists[List][] },
    refetchInterval: live && 2 * LIVE,
  });
  useRefetchWhenEnded(live, query.refetch);
  return query;
}
