import { WithDataset } from "../datasets/WithDataset";
import { Page } from "../ui/Page";
import { Loaded } from "../ui/states";
import { useModels } from "../ui/useModels";
import { useUrlState } from "../ui/useUrlState";
import { RunForm } from "./RunForm";
import { useClone } from "./useClone";

export function NewRunPage() {
  const [{ dataset, clone }] = useUrlState({ dataset: "", clone: "" });
  const models = useModels();
  const source = useClone(clone);
  const form = (wanted: string) => (
    <WithDataset wanted={wanted}>
      {(first) => (
        <Loaded query={models.query} height={320}>
          {({ items }) => (
            <RunForm
              key={`${first.id} ${clone}`}
              firstDataset={first}
              models={items}
              source={source.data}
            />
          )}
        </Loaded>
      )}
    </WithDataset>
  );
  return (
    <Page
      title="New run"
      about={
        clone
          ? `Starting from the settings of run ${clone}`
          : "Choose a dataset and start. The rest is optional."
      }
    >
      {clone ? (
        <Loaded query={source}>{(run) => form(String(run.dataset_id))}</Loaded>
      ) : (
        form(dataset)
      )}
    </Page>
  );
}
