import { Alert, Anchor, Badge, Button, CloseButton, Group, Select, Text } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { GitCompare } from "lucide-react";
import { Link } from "react-router";
import { api, LIVE, type Schemas } from "../api/client";
import { seriesColor } from "../charts/palette";
import { duration, METRICS, setting } from "../format";
import { Curves } from "../runs/Curves";
import { isLive, type Run, StatusBadge } from "../runs/status";
import { type Column, DataTable } from "../ui/DataTable";
import { Dot, useModels } from "../ui/ModelName";
import { Page, Panel } from "../ui/Page";
import {
  Choice,
  DEFAULT_VIEW,
  type HeldOut,
  SPLIT_NAMES,
  type View,
  ViewSwitches,
} from "../ui/Switches";
import { Empty, Loaded } from "../ui/states";
import { useUrlState } from "../ui/useUrlState";
import { PairedTests, RelationGains } from "./PairedTests";
import { MOST_COMPARED } from "./selection";

export function ComparePage() {
  const [{ runs: listed, ...view }, change] = useUrlState({
    ...DEFAULT_VIEW,
    runs: "",
    split: "test" as HeldOut,
  });
  const ids = [...new Set(listed.split(",").filter(Boolean).map(Number))];
  const setRuns = (next: number[]) => change({ runs: next.join(",") });
  const comparison = api.useQuery(
    "get",
    "/api/compare",
    { params: { query: { run: ids, ...view } } },
    {
      enabled: ids.length > 0,
      placeholderData: keepPreviousData,
      refetchInterval: ({ state }) => (state.data?.runs.some(isLive) ? 2 * LIVE : false),
    },
  );
  return (
    <Page
      title="Compare"
      about="What differs between runs, and whether the result is more than noise"
      actions={
        <>
          <Choice
            label="Split"
            options={SPLIT_NAMES}
            value={view.split}
            onChange={(split) => change({ split })}
          />
          <ViewSwitches view={view} onChange={change} />
          <AddRun
            chosen={ids}
            dataset={ids.length ? comparison.data?.runs[0]?.dataset_id : undefined}
            onAdd={(id) => setRuns([...ids, id])}
          />
        </>
      }
    >
      {ids.length === 0 ? (
        <Empty
          icon={GitCompare}
          title="Choose runs to compare"
          next={{ to: "/", label: "Open the leaderboard" }}
        >
          Tick two or more on the leaderboard or under Runs, or add them here. The first is the
          baseline.
        </Empty>
      ) : (
        <Loaded query={comparison} height={420}>
          {(data) => <Compared comparison={data} view={view} setRuns={setRuns} />}
        </Loaded>
      )}
    </Page>
  );
}

function useRunName() {
  const { title } = useModels();
  return (run: Run) => `Run ${run.id} · ${title(run.model)}`;
}

function AddRun({
  chosen,
  dataset,
  onAdd,
}: {
  chosen: number[];
  dataset?: number;
  onAdd: (id: number) => void;
}) {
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

interface ComparedProps {
  comparison: Schemas["Comparison"];
  view: View & { split: HeldOut };
  setRuns: (ids: number[]) => void;
}

function Compared({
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
        <Group gap={8} wrap="nowrap" className="nowrap">
          <Dot color={seriesColor(runs.indexOf(run))} />
          <Anchor component={Link} to={`/runs/${run.id}`}>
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
