import { Alert, Anchor, Badge, Button, CloseButton, Group, Text } from "@mantine/core";
import { Link } from "react-router";
import type { Schemas } from "../api/client";
import { seriesColor } from "../charts/palette";
import { duration, METRICS, setting } from "../format";
import { Curves } from "../runs/Curves";
import { isLive, type Run, StatusBadge } from "../runs/status";
import { type Column, DataTable } from "../ui/DataTable";
import { Dot, useModels } from "../ui/ModelName";
import { Panel } from "../ui/Page";
import { type HeldOut, SPLIT_NAMES, type View } from "../ui/Switches";
import { PairedTests, RelationGains } from "./PairedTests";

export function useRunName() {
  const { title } = useModels();
  return (run: Run) => `Run ${run.id} · ${title(run.model)}`;
}

interface ComparedProps {
  comparison: Schemas["Comparison"];
  view: View & { split: HeldOut };
  setRuns: (ids: number[]) => void;
}

export function Compared({
  comparison: { runs, settings, challengers, untested },
  view,
  setRuns,
}: ComparedProps) {
  const runName = useRunName();
  const names = new Map(runs.map((run) => [run.id, runName(run)]));
  const name = (id: number) => names.get(id) ?? "";
  const without = (id: number) => runs.map((run) => run.id).filter((other) => other !== id);

  const runColumns: Column<Run>[] = [
    {
      key: "run",
      label: "Run",
      cell: (run) => (
        <Group gap={0} wrap="nowrap" className="nowrap">
          {" "}
          <Dot color={seriesColor(runs.indexOf(run))} />{" "}
          <Anchor mr="xs" component={Link} to={`/runs/${run.id}`}>
            {name(run.id)}
          </Anchor>
          {run.status !== "succeeded" && <StatusBadge run={run} />}
        </Group>
      ),
    },
    {
      key: "role",
      label: "",
      cell: (run) =>
        run === runs[0] ? (
          <Badge miw="max-content">Baseline</Badge>
        ) : (
          <Button
            size="compact-xs"
            variant="subtle"
            color="gray"
            fw={500}
            onClick={() => setRuns([run.id, ...without(run.id)])}
          >
            Make baseline
          </Button>
        ),
    },
    ...METRICS.map(({ key, label, format }) => ({
      key,
      label,
      numeric: true,
      cell: (run: Run) => format(run.metrics?.[view.split]?.[view.protocol][view.side][key]),
    })),
    {
      key: "time",
      label: "Training",
      numeric: true,
      cell: (run) => duration(run.training_seconds),
    },
    {
      key: "remove",
      label: "",
      width: 40,
      cell: ({ id }) => (
        <CloseButton
          size="sm"
          aria-label={`Remove run ${id}`}
          onClick={() => setRuns(without(id))}
        />
      ),
    },
  ];
  const settingColumns: Column<Schemas["Setting"]>[] = [
    {
      key: "name",
      label: "Setting",
      cell: (row) => (
        <Text span inherit c="dimmed">
          {row.name}
        </Text>
      ),
    },
    ...runs.map(({ id }, index) => ({
      key: String(id),
      label: name(id),
      cell: ({ values }: Schemas["Setting"]) => (
        <Text span inherit fw={setting(values[index]) === setting(values[0]) ? undefined : 650}>
          {setting(values[index] ?? undefined)}
        </Text>
      ),
    })),
  ];
  return (
    <>
      <Panel
        title={`${SPLIT_NAMES[view.split]} results`}
        about={runs.length === 1 && "Add another run to test it against this one."}
      >
        <DataTable label="Compared runs" columns={runColumns} rows={runs} rowKey={({ id }) => id} />
      </Panel>
      {runs.length > 1 && (
        <Panel
          title="Is it more than noise?"
          about={`A paired t-test of each run's reciprocal ranks against the baseline's, triple by triple${
            challengers.length > 1 ? `, corrected for ${challengers.length} comparisons` : ""
          }. It covers the luck of the held-out triples. For the luck of the seed, group seeds on the leaderboard.`}
        >
          {challengers.length > 0 && <PairedTests challengers={challengers} name={name} />}
          {untested.length > 0 && <Alert color="gray">{untested.join(" ")}</Alert>}
        </Panel>
      )}
      <Curves runs={runs.map(({ id }) => ({ id, name: name(id) }))} live={runs.some(isLive)} />
      {runs.length > 1 && (
        <Panel
          title="Settings that differ"
          about={settings.length === 0 && "None: these runs have the same settings."}
        >
          {settings.length > 0 && (
            <DataTable
              label="Settings that differ"
              columns={settingColumns}
              rows={settings}
              rowKey={(row) => row.name}
            />
          )}
        </Panel>
      )}
      <RelationGains challengers={challengers} name={name} />
    </>
  );
}
