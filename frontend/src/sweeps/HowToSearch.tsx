import { NumberInput, Select, SimpleGrid, Switch } from "@mantine/core";
import type { PanelProps } from "../launch/LaunchForm";
import { labelled } from "../ui/Choice";
import { Panel } from "../ui/Page";
import { SAMPLERS } from "./status";
import type { SweepDraft } from "./useSweepDraft";

export function HowToSearch({ draft: { values, set, preview }, faults }: PanelProps<SweepDraft>) {
  const number = (key: "trials" | "minutes" | "seeds") => ({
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
          label="Sampler"
          description="TPE learns from the trials so far."
          data={labelled(SAMPLERS)}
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
