import { Select, SimpleGrid } from "@mantine/core";
import { api } from "../api/client";
import { DatasetSelect, useDatasets } from "../datasets/DatasetChoice";
import { useRunChoices } from "../leaderboard/useRunChoices";
import { Panel } from "../ui/Page";
import type { Faults } from "./LaunchForm";
import { BELOW_INPUT, SettingField } from "./SettingField";
import { SettingsPanel } from "./SettingsPanel";
import type { Draft } from "./useDraft";

interface Props {
  draft: Draft;
  faults: Faults;
}

export function WhatToTrain({ draft, faults }: Props) {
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
          onChange={(id) =>
            set({
              dataset: datasets.find((each) => String(each.id) === id) ?? dataset,
              startFrom: null,
            })
          }
        />
        <Select
          {...BELOW_INPUT}
          label="Model"
          description={model && `${model.summary} ${model.paper}`}
          allowDeselect={false}
          disabled={startFrom !== null}
          maxDropdownHeight={420}
          data={models.map(({ name, title }) => ({ value: name, label: title }))}
          value={values.model}
          error={faults.model}
          onChange={(name) => name && set({ model: name, recipe: "default" })}
        />
        <Select
          {...BELOW_INPUT}
          label="Recipe"
          description={model?.recipes.find(({ name }) => name === recipe)?.description}
          allowDeselect={false}
          disabled={startFrom !== null}
          data={model?.recipes.map(({ name }) => name)}
          value={recipe}
          error={faults.recipe}
          onChange={(name) => name && set({ recipe: name })}
        />
        {startChoices.length > 0 && (
          <Select
            {...BELOW_INPUT}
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

export function Settings({
  draft: { values, set, properties, required, resolved },
  faults,
}: Props) {
  const { texts, startFrom } = values;
  return (
    <SettingsPanel
      about={
        startFrom
          ? `Empty fields follow from run ${startFrom}.`
          : "An empty field takes the grey value, which the recipe chose for this dataset."
      }
      names={Object.keys(properties)}
      first={["dim", "epochs", "seed"]}
      matters={(name) => required.includes(name) || name in texts || name in faults}
      field={(name) => (
        <SettingField
          key={name}
          name={name}
          schema={properties[name] ?? {}}
          fallback={resolved.values?.[name]}
          text={texts[name] ?? ""}
          error={faults[name]}
          onChange={(text) => set({ texts: { ...texts, [name]: text } })}
        />
      )}
    />
  );
}
