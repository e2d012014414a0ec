import {
  Button,
  Code,
  Input,
  MultiSelect,
  NumberInput,
  Select,
  SimpleGrid,
  Switch,
  TextInput,
} from "@mantine/core";
import { DatasetSelect, useDatasets } from "../datasets/DatasetChoice";
import type { Faults } from "../launch/LaunchForm";
import { BELOW_INPUT, describe, schemaOf } from "../launch/SettingField";
import { SettingsPanel } from "../launch/SettingsPanel";
import { Panel } from "../ui/Page";
import { bySetting, spacesText } from "./spaceText";
import { SAMPLERS } from "./status";
import type { SweepDraft } from "./useSweepDraft";

interface Props {
  draft: SweepDraft;
  faults: Faults;
}

export function WhatToSearch({ draft: { values, set, models, chosen }, faults }: Props) {
  const datasets = useDatasets().data?.items ?? [];
  const recipes = chosen.map((model) => model.recipes.map(({ name }) => name));
  return (
    <Panel title="What to train">
      <SimpleGrid cols={{ base: 1, xs: 2, lg: 4 }}>
        <DatasetSelect
          label="Dataset"
          dataset={values.dataset}
          onChange={(id) =>
            set({ dataset: datasets.find((each) => String(each.id) === id) ?? values.dataset })
          }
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
          allowDeselect={false}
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

export function Budget({ draft: { values, set, preview }, faults }: Props) {
  const number = (key: "trials" | "minutes" | "seeds") => ({
    ...BELOW_INPUT,
    allowNegative: false,
    allowDecimal: key === "minutes",
    value: values[key],
    error: faults[key === "minutes" ? "seconds" : key],
    onChange: (value: number | string) => set({ [key]: value }),
  });
  const repeats = Number(values.seeds) > 1;
  return (
    <Panel title="How to search">
      <SimpleGrid cols={{ base: 1, xs: 2, lg: 4 }}>
        <Select
          {...BELOW_INPUT}
          label="Sampler"
          description="TPE learns from the trials so far."
          allowDeselect={false}
          data={Object.entries(SAMPLERS).map(([value, label]) => ({ value, label }))}
          value={values.sampler}
          onChange={(sampler) => set({ sampler: sampler as typeof values.sampler })}
        />
        <NumberInput
          {...number("trials")}
          label="Trials"
          placeholder={preview.data?.trials.toString()}
          description="Runs in all, counting every seed."
        />
        <NumberInput
          {...number("minutes")}
          label="Minutes"
          placeholder="No limit"
          description="Nothing new starts after this."
        />
        <NumberInput
          {...number("seeds")}
          label="Seeds"
          placeholder="1"
          description="Alone, it repeats one configuration."
        />
      </SimpleGrid>
      <Switch
        label="Prune trials that lag on validation"
        checked={values.prune && !repeats}
        disabled={repeats}
        onChange={({ target }) => set({ prune: target.checked })}
      />
    </Panel>
  );
}

export function Searched({ draft, faults }: Props) {
  const { values, set, chosen, properties, body, preview } = draft;
  const searched = [...bySetting(preview.data?.spaces ?? {})];
  const hints = Object.fromEntries(searched.map(([name, each]) => [name, spacesText(each)]));
  const required = chosen.flatMap((model) => schemaOf(model).required);
  return (
    <SettingsPanel
      about={
        <>
          One value fixes a setting. <Code>8, 16</Code>, <Code>0..0.5</Code> or{" "}
          <Code>0.01..1 log</Code> searches it, in place of the grey built-in space.
          {faults.space && <Input.Error mt={4}>The space: {faults.space}</Input.Error>}
        </>
      }
      names={Object.keys(properties)}
      first={["dim", "epochs"]}
      matters={(name) =>
        required.includes(name) || name in hints || name in values.texts || name in faults
      }
      actions={
        !body.space &&
        chosen.length === 1 &&
        searched.length > 0 && (
          <Button
            size="compact-sm"
            variant="subtle"
            onClick={() => set({ texts: { ...values.texts, ...hints } })}
          >
            Edit the built-in space
          </Button>
        )
      }
      field={(name) => (
        <TextInput
          key={name}
          {...BELOW_INPUT}
          label={name}
          description={describe(properties[name] ?? {})}
          placeholder={hints[name] ?? "As the recipe"}
          autoComplete="off"
          value={values.texts[name] ?? ""}
          error={faults[name]}
          onChange={({ target }) => set({ texts: { ...values.texts, [name]: target.value } })}
        />
      )}
    />
  );
}
