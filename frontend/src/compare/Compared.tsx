import { Alert } from "@mantine/core";
import type { Schemas } from "../api/client";
import { Curves } from "../runs/Curves";
import { isLive } from "../runs/status";
import { Panel } from "../ui/Page";
import type { HeldOut, View } from "../ui/ViewSwitches";
import { DifferingSettings } from "./DifferingSettings";
import { PairedTests } from "./PairedTests";
import { RelationGains } from "./RelationGains";
import { RunResults } from "./RunResults";
import { useRunName } from "./useRunName";

interface Props {
  comparison: Schemas["Comparison"];
  view: View & { split: HeldOut };
  setRuns: (ids: number[]) => void;
}

export function Compared({
  comparison: { runs, groups, settings, challengers, untested },
  view,
  setRuns,
}: Props) {
  const runName = useRunName();
  const names = new Map(
    runs.map((run, index) => {
      const seeds = groups[index]?.runs.length;
      return [run.id, runName(run) + (seeds ? `, ${seeds} seeds` : "")];
    }),
  );
  const name = (id: number) => names.get(id) ?? "";
  return (
    <>
      <RunResults runs={runs} groups={groups} name={name} view={view} setRuns={setRuns} />
      {runs.length > 1 && (
        <Panel
          title="Is it more than noise?"
          about={`A paired t-test of each run's reciprocal ranks against the baseline's, triple by triple${
            challengers.length > 1 ? `, corrected for ${challengers.length} comparisons` : ""
          }. It covers the luck of the held-out triples${groups.some(Boolean) ? " and of the seeds, whose means are compared." : ". For the luck of the seed, train several and group them."}`}
        >
          {challengers.length > 0 && <PairedTests challengers={challengers} name={name} />}
          {untested.length > 0 && <Alert color="gray">{untested.join(" ")}</Alert>}
        </Panel>
      )}
      <Curves runs={runs.map((run) => ({ ...run, name: runName(run) }))} live={runs.some(isLive)} />
      {runs.length > 1 && <DifferingSettings runs={runs} settings={settings} name={name} />}
      <RelationGains challengers={challengers} name={name} />
    </>
  );
}
