import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import { api, http, type Schemas } from "../api/client";
import { type Dataset, pinned, useOtherVersions } from "../datasets/dataset";
import { plural } from "../format";

export type Fact = Schemas["StatedFact"];

export const inWords = ({ head, relation, tail }: Fact) => `${head} · ${relation} · ${tail}`;

export const usePending = (dataset: string, query: { limit: number; offset?: number }) =>
  api.useQuery("get", "/api/datasets/{dataset}/changes", { params: { path: { dataset }, query } });

/** How a new run names a dataset, so that the newest version takes its pending changes along. */
export function useTrainingOn(dataset: Dataset) {
  const isNewest = useOtherVersions(dataset).later.length === 0;
  const total = usePending(dataset.name, { limit: 1 }).data?.total ?? 0;
  const pending = isNewest ? total : 0;
  return {
    reference: pending ? dataset.name : pinned(dataset),
    note: pending ? `With ${plural(pending, "pending change")}, as a new version.` : undefined,
  };
}

export function useFactChanging(dataset: string) {
  const params = { path: { dataset } };
  return useMutation({
    mutationFn: async (body: Schemas["FactChanges"]) =>
      (await http.POST("/api/datasets/{dataset}/facts", { params, body })).data,
    onSuccess: (done, { add }) =>
      done && notifications.show({ message: describe(done, Boolean(add)), className: "name" }),
  });
}

function describe(done: Schemas["FactsChanged"], isAdding: boolean) {
  if (done.unchanged) return `${done.dataset} ${isAdding ? "has" : "lacks"} that fact already.`;
  const names = [...done.new_entities, ...done.new_relations];
  const news = names.length ? ` New to the graph: ${names.join(", ")}.` : "";
  return `The fact was ${isAdding ? "added" : "removed"}.${news}`;
}
