import { Input, MultiSelect, Select, SimpleGrid, TextInput } from "@mantine/core";
import { DatasetSelect } from "../datasets/DatasetSelect";
import type { PanelProps } from "../launch/LaunchForm";
import { Panel } from "../ui/Page";
import type { SweepDraft } from "./useSweepDraft";

export function WhatToSearch({
  draft: { values, set, models, chosen },
  faults,
}: PanelProps<SweepDraft>) {
  const recipes = chosen.map((model) => model.recipes.map(({ name }) => name));
  return (
    <Panel title="What to train">
      <SimpleGrid cols={{ base: 1, xs: 2, lg: 4 }}>
        <DatasetSelect
          label="Dataset"
          dataset={values.dataset}
          onChange={(dataset) => set({ dataset })}
        />
        <MultiSelect
          label="Models"
          searchable
          styles={{ inputField: { minWidth: 24 } }}
          maxDropdownHeight={420}
          data={models.map(({ name, title }) => ({ value: name, label: title }))}
          value={values.models}
          error={values.models.length === 0 ? "Choose at least one" : faults.model}
          onChange={(names) => set({ models: names, recipe: "default" })}
        />
        <Select
          label="Recipe"
          data={recipes[0]?.filter((name) => recipes.every((own) => own.includes(name)))}
          value={values.recipe}
          error={faults.recipe}
          onChange={(recipe) => recipe && set({ recipe })}
        />
        <TextInput
          label="Name"
          maxLength={200}
          value={values.name}
          onChange={({ target }) => set({ name: target.value })}
        />
      </SimpleGrid>
      {faults.dataset && <Input.Error>The dataset {faults.dataset}</Input.Error>}
    </Panel>
  );
}
