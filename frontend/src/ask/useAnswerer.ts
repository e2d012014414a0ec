import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { http, NOW_AND_THEN } from "../api/client";
import { aliasesOf, championAmong } from "../datasets/aliases";
import { type Dataset, isBareName, useOtherVersions } from "../datasets/dataset";
import { runReference } from "./runReference";

/**
 * The version whose model answers a reference, with its best runs and the run that will answer.
 * The service chooses for itself at each prediction. This is for what a page offers beforehand.
 */
export function useAnswerer(reference: string, named: Dataset, run: string) {
  const newestFirst = [named, ...useOtherVersions(named).earlier];

  async function appointed() {
    if (!run) return championAmong(await aliasesOf(named.name));
    const params = { path: { id: runReference(reference, run) } };
    // A run that is not there is reported by the request that uses it, under the form.
    const found = await http.GET("/api/runs/{id}", { params }).catch(() => undefined);
    return found?.data && { run_id: found.data.id, dataset_id: found.data.dataset_id };
  }

  async function find() {
    const chosen = isBareName(reference) ? await appointed() : undefined;
    const itsOwn = newestFirst.filter(({ id }) => id === chosen?.dataset_id);
    for (const dataset of isBareName(reference) ? [...itsOwn, ...newestFirst] : [named]) {
      const query = { dataset: String(dataset.id) };
      const board = (await http.GET("/api/leaderboard", { params: { query } })).data;
      const runs = board?.items.filter(({ freed }) => !freed) ?? [];
      const best = runs.find(({ champion }) => champion) ?? runs[0];
      if (best) return { reference, dataset, runs, run: chosen?.run_id ?? best.id };
    }
    return null;
  }

  return useQuery({
    queryKey: ["answerer", reference, run, newestFirst.map(({ id }) => id)],
    queryFn: find,
    placeholderData: keepPreviousData,
    refetchInterval: NOW_AND_THEN,
  });
}

export type Answerer = NonNullable<ReturnType<typeof useAnswerer>["data"]>;
