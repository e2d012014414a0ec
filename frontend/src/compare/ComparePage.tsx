import { Alert, Select, Switch } from "@mantine/core";
import { GitCompare } from "lucide-react";
import { api } from "../api/client";
import { Page } from "../ui/Page";
import { Empty, Loaded } from "../ui/states";
import { useUrlState } from "../ui/useUrlState";
import {
  DEFAULT_VIEW,
  type HeldOut,
  protocolsOf,
  SplitSwitch,
  ViewSwitches,
} from "../ui/ViewSwitches";
import { Compared } from "./Compared";
import { useComparison } from "./useComparison";
import { MOST_COMPARED } from "./useComparisonPicker";
import { useRunName } from "./useRunName";

export function ComparePage() {
  const [{ runs: listed, seeds, ...view }, change] = useUrlState({
    ...DEFAULT_VIEW,
    runs: "",
    seeds: "",
    split: "test" as HeldOut,
  });
  const ids = [...new Set(listed.split(",").filter(Boolean))];
  const setRuns = (next: (number | string)[]) => change({ runs: next.join(",") });
  const query = useComparison(ids, { ...view, group_seeds: seeds === "grouped" });
  const shown = query.data?.comparison?.runs ?? [];
  return (
    <Page
      title="Compare"
      about="What differs between runs, and whether the result is more than noise"
      actions={
        <>
          <Switch
            size="xs"
            label="Group seeds"
            checked={seeds === "grouped"}
            onChange={({ currentTarget }) =>
              change({ seeds: currentTarget.checked ? "grouped" : "" })
            }
          />
          <SplitSwitch view={view} onChange={change} />
          <ViewSwitches
            view={view}
            onChange={change}
            offered={protocolsOf(...shown.map((run) => run.metrics?.[view.split]))}
          />
          <AddRun
            chosen={shown.map(({ id }) => id)}
            dataset={shown[0]?.dataset_id}
            onAdd={(id) =>
              setRuns([...ids.filter((other) => !query.data?.gone.includes(other)), id])
            }
          />
        </>
      }
    >
      <Loaded query={query} height={420}>
        {({ comparison, gone }) => (
          <>
            {gone.length > 0 && (
              <Alert color="yellow" className="name">
                Left out, because deleted or never made: {gone.map((id) => `run ${id}`).join(", ")}.
              </Alert>
            )}
            {comparison ? (
              <Compared comparison={comparison} view={view} setRuns={setRuns} />
            ) : (
              <Empty
                icon={GitCompare}
                title="Choose runs to compare"
                next={{ to: "/", label: "Open the leaderboard" }}
              >
                Tick two or more on the leaderboard or under Runs, or add them here. The first is
                the baseline.
              </Empty>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

interface AddRunProps {
  chosen: number[];
  dataset?: number;
  onAdd: (id: number) => void;
}

function AddRun({ chosen, dataset, onAdd }: AddRunProps) {
  const name = useRunName();
  const recent = api.useQuery("get", "/api/runs", {
    params: { query: { dataset: dataset?.toString(), limit: 100 } },
  });
  const others = recent.data?.items.filter(({ id }) => !chosen.includes(id)) ?? [];
  return (
    <Select
      key={chosen.length}
      size="xs"
      searchable
      aria-label="Add a run"
      placeholder="Add a run"
      nothingFoundMessage="No other recent run"
      disabled={chosen.length >= MOST_COMPARED}
      data={others.map((run) => ({ value: String(run.id), label: name(run) }))}
      value={null}
      onChange={(id) => onAdd(Number(id))}
    />
  );
}
