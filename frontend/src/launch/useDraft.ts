import { useDebouncedValue, useSetState } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { api, type Schemas } from "../api/client";
import type { Dataset } from "../datasets/dataset";
import { useTrainingOn } from "../facts/changes";
import { setting } from "../format";
import { placed } from "./LaunchForm";
import { parseSetting, schemaOf } from "./schema";
import type { Clone } from "./useClone";

export interface DraftStart {
  firstDataset: Dataset;
  models: Schemas["Model"][];
  /** The run to clone. */
  source?: Clone;
}

export type Draft = ReturnType<typeof useDraft>;

/** What the form holds, and the submission that it amounts to. */
export function useDraft({ firstDataset, models, source }: DraftStart) {
  const overrides = Object.entries(source?.overrides ?? {});
  const [values, set] = useSetState({
    dataset: firstDataset,
    model: source?.model ?? firstDataset.default_model,
    recipe: source?.recipe ?? "default",
    startFrom: source?.start_from ?? null,
    device: source?.device ?? "auto",
    tags: [] as string[],
    texts: Object.fromEntries(overrides.map(([name, value]) => [name, setting(value)])),
  });
  const { dataset, recipe, startFrom, texts } = values;
  const model = models.find(({ name }) => name === values.model);
  const { properties, required } = schemaOf(model);
  const config = Object.fromEntries(
    Object.entries(properties).flatMap(([name, schema]) => {
      const text = texts[name]?.trim();
      return text ? [[name, parseSetting(schema, text)]] : [];
    }),
  );
  const body = {
    dataset: useTrainingOn(dataset).reference,
    ...(startFrom ? { start_from: startFrom } : { model: values.model }),
    ...(!startFrom && recipe !== "default" && { recipe }),
    ...(Object.keys(config).length > 0 && { config }),
    ...placed(values),
  };

  // The service says what each empty field would become, or what it would object to.
  const [settled] = useDebouncedValue(JSON.stringify([values.model, recipe, config]), 300);
  const resolved = useResolved(dataset.id, settled, !startFrom);
  return { values, set, models, model, properties, required, body, resolved };
}

function useResolved(dataset: number, settled: string, enabled: boolean) {
  const [model, recipe, overrides] = JSON.parse(settled) as [string, string, object];
  const ask = (config: object) => ({
    params: {
      path: { model, recipe },
      query: { dataset: String(dataset), config: JSON.stringify(config) },
    },
  });
  const options = { enabled, placeholderData: keepPreviousData, staleTime: "static" } as const;
  const plain = api.useQuery("get", "/api/models/{model}/recipes/{recipe}", ask({}), options);
  const edited = api.useQuery(
    "get",
    "/api/models/{model}/recipes/{recipe}",
    ask(overrides),
    options,
  );
  return enabled ? { values: edited.data ?? plain.data, error: edited.error } : {};
}
