import { share } from "../format";
import { EarlierRun } from "../runs/lineage";
import type { Run } from "../runs/status";
import { useDetails } from "../runs/useDetails";
import { DataTable } from "../ui/DataTable";
import { ModelName } from "../ui/ModelName";
import { Panel } from "../ui/Page";
import { Rules, type Summary } from "./Rules";

/** Each model reports its own JSON, which OpenAPI does not describe. */
interface Details {
  summary?: Summary;
  weights?: number[];
  members?: { model: string }[];
}

export function ModelDetails({ run }: { run: Run }) {
  const { summary, weights, members } = useDetails<Details>(run) ?? {};
  if (summary) return <Rules key={run.id} run={run.id} summary={summary} />;
  if (!weights || !members) return null;
  const ids = run.config.members as number[];
  const rows = members.map(({ model }, index) => ({
    model,
    id: ids[index] ?? 0,
    weight: weights[index],
  }));
  return (
    <Panel title="Members" about="The ensemble's score is the weighted sum of theirs.">
      <DataTable
        label="Members"
        rows={rows}
        rowKey={({ id }) => id}
        columns={[
          {
            key: "run",
            label: "Run",
            cell: ({ id }) => (run.origin === "trained" ? <EarlierRun id={id} /> : "elsewhere"),
          },
          { key: "model", label: "Model", cell: ({ model }) => <ModelName model={model} /> },
          { key: "weight", label: "Weight", numeric: true, cell: ({ weight }) => share(weight) },
        ]}
      />
    </Panel>
  );
}
