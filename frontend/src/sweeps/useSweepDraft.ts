import { useDebouncedValue, useSetState } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { api, type Schemas } from "../api/client";
import type { Dataset } from "../datasets/dataset";
import { useTrainingOn } from "../facts/changes";
import { type Placement, placed } from "../launch/LaunchForm";
import { schemaOf } from "../launch/schema";
import { type Dimension, readField } from "./spaceText";

export type SweepDraft = ReturnType<typeof useSweepDraft>;
type Body = Schemas["SweepSubmission"];

/** What the form holds, the request that it amounts to, and what the service makes of that. */
export function useSweepDraft(firstDataset: Dataset, models: Schemas["Model"][]) {
  const [values, set] = useSetState({
    dataset: firstDataset,
    name: "",
    models: [firstDataset.default_model],
    recipe: "default",
    sampler: "tpe" as NonNullable<Body["sampler"]>,
    trials: "" as number | string,
    minutes: "" as number | string,
    seeds: "" as number | string,
    prune: true,
    device: "auto" as Placement["device"],
    tags: [] as string[],
    texts: {} as Record<string, string>,
  });
  const { dataset, name, recipe, sampler, trials, minutes, seeds, prune, texts } = values;
  const chosen = models.filter((model) => values.models.includes(model.name));
  const schemas = chosen.flatMap((model) => Object.entries(schemaOf(model).properties));
  const properties = Object.fromEntries(schemas);

  const config: Record<string, unknown> = {};
  const space: Record<string, Dimension> = {};
  for (const [setting, schema] of Object.entries(properties)) {
    const text = texts[setting]?.trim();
    const read = text && readField(schema, text);
    if (read && "search" in read) space[setting] = read.search;
    else if (read) config[setting] = read.fixed;
  }
  const body: Body = {
    dataset: useTrainingOn(dataset).reference,
    model: values.models,
    ...(name && { name }),
    ...(recipe !== "default" && { recipe }),
    ...(Object.keys(config).length > 0 && { config }),
    ...(Object.keys(space).length > 0 && { space }),
    ...(sampler !== "tpe" && { sampler }),
    ...(trials !== "" && { trials: Number(trials) }),
    ...(minutes !== "" && { seconds: 60 * Number(minutes) }),
    ...(seeds !== "" && { seeds: Number(seeds) }),
    ...(!prune && { prune }),
    ...placed(values),
  };

  const [settled] = useDebouncedValue(JSON.stringify(body), 300);
  const preview = api.useQuery(
    "post",
    "/api/sweeps/preview",
    { body: JSON.parse(settled) as Body },
    { placeholderData: keepPreviousData, staleTime: "static" },
  );
  return { values, set, models, chosen, properties, body, preview };
}
