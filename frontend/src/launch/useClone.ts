import { useQuery } from "@tanstack/react-query";
import { http } from "../api/client";
import { setting } from "../format";
import { findRun } from "../runs/lineage";
import type { Run } from "../runs/status";

export type Clone = Pick<
  Run,
  "dataset_id" | "model" | "recipe" | "device" | "start_from" | "overrides"
>;

/** An extension of a warm start names the run that it extends as its start. */
async function firstStart(run: Run): Promise<number | null> {
  const earlier = run.start_from && run.extends ? await findRun(run.extends) : undefined;
  return earlier ? firstStart(earlier) : run.start_from;
}

/**
 * What was submitted need not give the run's settings again: an extension and a warm start take
 * theirs from another run, and a recipe can change. So every other difference is filled in too.
 */
async function settingsToRepeat({ model, recipe, dataset_id, overrides, config }: Run) {
  if (config.base_run) return overrides; // The service would refuse settings of the base.
  const query = { dataset: String(dataset_id), config: JSON.stringify(overrides) };
  const resolved = await http
    .GET("/api/models/{model}/recipes/{recipe}", { params: { path: { model, recipe }, query } })
    .then(({ data }) => data)
    .catch(() => undefined); // The form then says what the service objects to.
  const differs = ([name, value]: [string, unknown]) =>
    name in overrides || setting(resolved?.[name]) !== setting(value);
  return Object.fromEntries(Object.entries(config).filter(differs));
}

/** The submission that would repeat a run. */
export const useClone = (id: string) =>
  useQuery({
    queryKey: ["clone", id],
    queryFn: async (): Promise<Clone> => {
      const run = (await http.GET("/api/runs/{id}", { params: { path: { id } } })).data as Run;
      return { ...run, start_from: await firstStart(run), overrides: await settingsToRepeat(run) };
    },
    enabled: id !== "",
    gcTime: 0,
  });
