import { Trophy } from "lucide-react";
import type { ReactNode } from "react";
import { api, NOW_AND_THEN, type Schemas } from "../api/client";
import { DatasetSelect } from "../datasets/DatasetSelect";
import type { Dataset } from "../datasets/dataset";
import { WithDataset } from "../datasets/WithDataset";
import { Page } from "../ui/Page";
import { Empty, Loaded } from "../ui/states";

type Runs = Schemas["Entry"][];

interface Props {
  title: string;
  about: string;
  dataset: string;
  onDataset: (id: string) => void;
  /** Given the dataset's best runs, of which there is at least one. */
  children: (dataset: Dataset, runs: Runs) => ReactNode;
}

/** A page that has nothing to show without a trained model. */
export function ModelPage({ title, about, dataset: wanted, onDataset, children }: Props) {
  return (
    <WithDataset wanted={wanted}>
      {(dataset) => (
        <Page
          title={title}
          about={about}
          actions={
            <DatasetSelect dataset={dataset} w={240} onChange={({ id }) => onDataset(String(id))} />
          }
        >
          <WithRuns key={dataset.id} dataset={dataset.id}>
            {(runs) => children(dataset, runs)}
          </WithRuns>
        </Page>
      )}
    </WithDataset>
  );
}

function WithRuns({ dataset, children }: { dataset: number; children: (runs: Runs) => ReactNode }) {
  const board = api.useQuery(
    "get",
    "/api/leaderboard",
    { params: { query: { dataset: String(dataset) } } },
    { refetchInterval: ({ state }) => state.data?.total === 0 && NOW_AND_THEN },
  );
  return (
    <Loaded query={board}>
      {({ items }) =>
        items.length > 0 ? (
          children(items)
        ) : (
          <Empty
            icon={Trophy}
            title="No model to ask yet"
            next={{ to: `/new?dataset=${dataset}`, label: "Start a run" }}
          >
            This needs a finished run on this dataset.
          </Empty>
        )
      }
    </Loaded>
  );
}
