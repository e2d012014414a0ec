import { Trophy } from "lucide-react";
import type { ReactNode } from "react";
import { api, NOW_AND_THEN, type Schemas } from "../api/client";
import { Empty, Loaded } from "../ui/states";

interface Props {
  dataset: number;
  children: (best: Schemas["Entry"][]) => ReactNode;
}

/** The dataset's best runs, for pages that have nothing to show without a trained model. */
export function WithRuns({ dataset, children }: Props) {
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
