import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { http, LIVE } from "../api/client";
import { findRun, isMissing } from "../runs/lineage";
import { isLive } from "../runs/status";
import type { HeldOut, View } from "../ui/ViewSwitches";

/** The comparison of those of the runs that are still there, and the ones that are not. */
export function useComparison(
  references: string[],
  view: View & { split: HeldOut; group_seeds: boolean },
) {
  const compare = async (run: string[]) =>
    run.length
      ? (await http.GET("/api/compare", { params: { query: { run, ...view } } })).data
      : undefined;

  async function queryFn() {
    try {
      return { comparison: await compare(references), gone: [] };
    } catch (error) {
      if (!isMissing(error)) throw error;
      const found = await Promise.all(references.map(findRun));
      return {
        comparison: await compare(references.filter((_, index) => found[index])),
        gone: references.filter((_, index) => !found[index]),
      };
    }
  }

  return useQuery({
    queryKey: ["comparison", references, view],
    queryFn,
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.comparison?.runs.some(isLive) ? 2 * LIVE : false),
  });
}
