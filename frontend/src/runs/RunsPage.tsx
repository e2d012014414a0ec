import { Group, Paper, Stack } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { Activity, HardDrive, History } from "lucide-react";
import { api, LIVE, NOW_AND_THEN } from "../api/client";
import { useComparisonPicker } from "../compare/useComparisonPicker";
import { datasetName, useDatasets } from "../datasets/dataset";
import { duration, plural, share } from "../format";
import { CREATOR_COLUMN, CreatorFilter } from "../team/creators";
import { Action } from "../ui/Action";
import { type Column, DataTable, numberColumn } from "../ui/DataTable";
import { Filter } from "../ui/Filter";
import { ModelName } from "../ui/ModelName";
import { Page } from "../ui/Page";
import { Pager, paging } from "../ui/paging";
import { Empty, Loaded } from "../ui/states";
import { AliasBadges, Tags } from "../ui/Tags";
import { Aside, TextLink } from "../ui/text";
import { useModels } from "../ui/useModels";
import { useUrlState } from "../ui/useUrlState";
import { DATASET_COLUMN, SUBMITTED_COLUMN } from "./columns";
import { Figure, OriginBadge } from "./origins";
import { Publish } from "./Publish";
import { isLive, type Run, RunProgress, STATUSES, StatusBadge } from "./status";
import { Workers } from "./Workers";

const COLUMNS: Column<Run>[] = [
  {
    key: "run",
    label: "Run",
    cell: ({ id, origin, aliases, tags, sweep_id }) => (
      <Group gap={6}>
        <TextLink to={`/runs/${id}`} className="nowrap">
          Run {id}
        </TextLink>
        <OriginBadge run={{ origin }} />
        <AliasBadges aliases={aliases} />
        {sweep_id && (
          <TextLink to={`/sweeps/${sweep_id}`} fz="xs" c="dimmed">
            sweep {sweep_id}
          </TextLink>
        )}
        <Tags tags={tags} />
      </Group>
    ),
  },
  { key: "status", label: "Status", cell: (run) => <StatusBadge run={run} /> },
  { key: "model", label: "Model", cell: (run) => <ModelName model={run.model} /> },
  DATASET_COLUMN,
  {
    key: "progress",
    label: "Progress",
    width: 280,
    cell: (run) =>
      isLive(run) ? (
        <RunProgress run={run} size="xs" />
      ) : (
        <Aside lineClamp={2} miw={140}>
          {run.error ?? (run.epoch || run.origin === "trained" ? plural(run.epoch, "epoch") : "")}
        </Aside>
      ),
  },
  numberColumn("Valid MRR", (run) => (
    <Figure
      measured={run.metrics?.valid?.filtered.both.mrr}
      reported={run.reported?.valid_mrr}
      format={share}
    />
  )),
  numberColumn("Training", (run) => duration(run.training_seconds || null)),
  CREATOR_COLUMN,
  SUBMITTED_COLUMN,
];

export function RunsPage() {
  const [state, change] = useUrlState({ status: "", dataset: "", model: "", by: "", page: "1" });
  const { pager, slice } = paging(state.page, change);
  const picker = useComparisonPicker();
  const { models } = useModels();
  const datasets = useDatasets().data?.items ?? [];
  const query = {
    ...slice,
    ...(state.status === "pruned"
      ? { pruned: true }
      : state.status && { status: [state.status as Run["status"]], pruned: false }),
    dataset: state.dataset || undefined,
    model: state.model || undefined,
    created_by: state.by || undefined,
  };
  const runs = api.useQuery(
    "get",
    "/api/runs",
    { params: { query } },
    {
      placeholderData: keepPreviousData,
      refetchInterval: ({ state }) => (state.data?.items.some(isLive) ? LIVE : NOW_AND_THEN),
    },
  );
  const filtered = Boolean(state.status || state.dataset || state.model || state.by);
  return (
    <Page
      title="Runs"
      about="Every run of every dataset, newest first"
      actions={
        <>
          <Action icon={History} to="/activity">
            Activity
          </Action>
          <Action icon={HardDrive} to="/storage">
            Storage
          </Action>
          <Publish />
        </>
      }
    >
      <Workers onShowQueue={() => change({ status: "queued", dataset: "", model: "", by: "" })} />
      <Paper withBorder p="md">
        <Stack gap="sm">
          <Group gap="xs">
            <Filter
              label="Status"
              placeholder="Any status"
              options={Object.entries(STATUSES).map(([value, { label }]) => ({ value, label }))}
              value={state.status}
              onChange={(status) => change({ status })}
            />
            <Filter
              label="Dataset"
              placeholder="All datasets"
              options={datasets.map((each) => ({
                value: String(each.id),
                label: datasetName(each),
              }))}
              value={state.dataset}
              onChange={(dataset) => change({ dataset })}
            />
            <Filter
              label="Model"
              placeholder="All models"
              options={models.map(({ name, title }) => ({ value: name, label: title }))}
              value={state.model}
              onChange={(model) => change({ model })}
            />
            <CreatorFilter value={state.by} onChange={(by) => change({ by })} />
            <Group ml="auto">{picker.button}</Group>
          </Group>
          <Loaded query={runs}>
            {({ items, total }) =>
              total === 0 ? (
                <Empty
                  icon={Activity}
                  title={filtered ? "No run matches" : "No runs yet"}
                  next={
                    filtered
                      ? { to: "/runs", label: "Clear filters" }
                      : { to: "/new", label: "Start a run" }
                  }
                >
                  A run trains one model on one dataset.
                </Empty>
              ) : (
                <>
                  <DataTable
                    label="Runs"
                    leading={["run", "status", "Valid MRR", "model", "progress"]}
                    columns={[picker.column, ...COLUMNS]}
                    rows={items}
                    rowKey={(run) => run.id}
                    minWidth={1040}
                  />
                  <Pager {...pager} total={total} />
                </>
              )
            }
          </Loaded>
        </Stack>
      </Paper>
    </Page>
  );
}
