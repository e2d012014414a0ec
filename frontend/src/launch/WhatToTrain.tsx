import { Select, SimpleGrid } from "@mantine/core";
import { DatasetSelect } from "../datasets/DatasetSelect";
import { useTrainingOn } from "../facts/changes";
import { Panel } from "../ui/Page";
import type { PanelProps } from "./LaunchForm";
import { StartFrom } from "./StartFrom";
import type { Draft } from "./useDraft";

export function WhatToTrain({ draft, faults }: PanelProps<Draft>) {
  const { values, set, models, model } = draft;
  const { dataset, recipe, startFrom } = values;
  return (
    <Panel title="What to train">
      <SimpleGrid cols={{ base: 1, sm: 3 }}>
        <DatasetSelect
          label="Dataset"
          description={useTrainingOn(dataset).note}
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
        <StartFrom
          dataset={dataset}
          value={startFrom}
          error={faults.start_from}
          onChange={(start) =>
            set(
              start
                ? { startFrom: start.id, model: start.model, recipe: start.recipe }
                : { startFrom: null },
            )
          }
        />
      </SimpleGrid>
    </Panel>
  );
}
