import type { Schemas } from "../api/client";
import type { Dataset } from "../datasets/dataset";
import { WithDataset } from "../datasets/WithDataset";
import { plural } from "../format";
import { LaunchForm } from "../launch/LaunchForm";
import { Page } from "../ui/Page";
import { Loaded } from "../ui/states";
import { useModels } from "../ui/useModels";
import { useUrlState } from "../ui/useUrlState";
import { HowToSearch } from "./HowToSearch";
import { SearchedSettings } from "./SearchedSettings";
import { useSweepDraft } from "./useSweepDraft";
import { WhatToSearch } from "./WhatToSearch";

export function NewSweepPage() {
  const [{ dataset }] = useUrlState({ dataset: "" });
  const { query } = useModels();
  return (
    <Page title="New sweep" about="Search for better settings, or repeat one choice over seeds">
      <WithDataset wanted={dataset}>
        {(first) => (
          <Loaded query={query} height={320}>
            {({ items }) => <SweepForm key={first.id} dataset={first} models={items} />}
          </Loaded>
        )}
      </WithDataset>
    </Page>
  );
}

function SweepForm({ dataset, models }: { dataset: Dataset; models: Schemas["Model"][] }) {
  const draft = useSweepDraft(dataset, models);
  const { data, error } = draft.preview;
  return (
    <LaunchForm
      makes="sweeps"
      action="Start sweep"
      summary={data && `${draft.body.seconds ? "At most " : ""}${plural(data.trials, "trial")}`}
      objection={error}
      {...draft}
    >
      {(faults) => (
        <>
          <WhatToSearch draft={draft} faults={faults} />
          <HowToSearch draft={draft} faults={faults} />
          <SearchedSettings draft={draft} faults={faults} />
        </>
      )}
    </LaunchForm>
  );
}
