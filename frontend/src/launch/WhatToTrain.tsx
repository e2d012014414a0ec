import { Select, SimpleGrid } from "@mantine/core";
import { api } from "../api/client";
import { DatasetSelect } from "../datasets/DatasetSelect";
import { useDatasets } from "../datasets/dataset";
import { useRunChoices } from "../leaderboard/useRunChoices";
import { Panel } from "../ui/Page";
import type { PanelProps } from "./LaunchForm";
import type { Draft } from "./useDraft";

export function WhatToTrain({ draft, faults }: PanelProps<Draft>) {
  const { values, set, models, model } = draft;
  const { dataset, recipe, startFrom } = values;
  const datasets = useDatasets().data?.items ?? [];
  const earlier = datasets.find(
    ({ name, version }) => name === dataset.name && version === dataset.parent_version,
  );
  const starts =
    api.useQuery(
      "get",
      "/api/leaderboard",
      { params: { query: { dataset: String(earlier?.id) } } },
      { enabled: earlier !== undefined },
    ).data?.items ?? [];
  const startChoices = useRunChoices(starts, String(startFrom ?? ""));
  return (
    <Panel title="What to train">
      <SimpleGrid cols={{ base: 1, sm: 3 }}>
        <DatasetSelect
          label="Dataset"
          dataset={dataset}
          onChange={(dataset) => set({ dataset, startFrom: null })}
        />
        <Select
          label="Model"
          description={model && `${model.summary} Source: ${model.paper}.`}
          disabled={startFrom !== null}
          maxDropdownHeight={420}
          data={models.map(({ name, title }) => ({ value: name, label: title }))}
          value={values.model}
          error={faults.model}
          onChange={(name) => name && set({ model: name, recipe: "default" })}
        />
        <Select
          label="Recipe"
          description={model?.recipes.find(({ name }) => name === recipe)?.description}
          disabled={startFrom !== null}
          data={model?.recipes.map(({ name }) => name)}
          value={recipe}
          error={faults.recipe}
          onChange={(name) => name && set({ recipe: name })}
        />
        {startChoices.length > 0 && (
          <Select
            label="Start from"
            placeholder="Fresh weights"
            description="A run of the earlier version. It gives its model, settings and weights, so far fewer epochs are needed."
            clearable
            data={startChoices}
            value={startFrom?.toString() ?? null}
            error={faults.start_from}
            onChange={(id) => {
              const start = starts.find((entry) => String(entry.id) === id);
              set(
                start
                  ? { startFrom: start.id, model: start.model, recipe: start.recipe }
                  : { startFrom: null },
              );
            }}
          />
        )}
      </SimpleGrid>
    </Panel>
  );
}
