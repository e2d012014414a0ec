import { Group, Paper, Stack } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { Plus, SlidersHorizontal } from "lucide-react";
import { api, LIVE, NOW_AND_THEN } from "../api/client";
import { DATASET_COLUMN, SUBMITTED_COLUMN } from "../runs/columns";
import { StatusBadge } from "../runs/status";
import { CREATOR_COLUMN, CreatorFilter } from "../team/creators";
import { Action } from "../ui/Action";
import { type Column, DataTable, numberColumn } from "../ui/DataTable";
import { ModelName } from "../ui/ModelName";
import { Page } from "../ui/Page";
import { Pager, paging } from "../ui/paging";
import { Empty, Loaded } from "../ui/states";
import { TextLink } from "../ui/text";
import { useUrlState } from "../ui/useUrlState";
import { isChanging, type Sweep, SweepProgress, sweepName, withDeviation } from "./status";

const COLUMNS: Column<Sweep>[] = [
  {
    key: "sweep",
    label: "Sweep",
    cell: (sweep) => (
      <TextLink to={`/sweeps/${sweep.id}`} className="name">
        {sweepName(sweep)}
      </TextLink>
    ),
  },
  { key: "status", label: "Status", cell: (sweep) => <StatusBadge run={sweep} /> },
  {
    key: "models",
    label: "Models",
    cell: ({ spaces }) => (
      <Group gap="xs">
        {Object.keys(spaces).map((model) => (
          <ModelName key={model} model={model} />
        ))}
      </Group>
    ),
  },
  DATASET_COLUMN,
  {
    key: "progress",
    label: "Progress",
    width: 300,
    cell: (sweep) => <SweepProgress sweep={sweep} size="xs" />,
  },
  numberColumn("Best valid MRR", ({ best }) =>
    withDeviation(best?.valid_mrr, best?.valid_mrr_deviation),
  ),
  CREATOR_COLUMN,
  SUBMITTED_COLUMN,
];

export function SweepsPage() {
  const [state, change] = useUrlState({ by: "", page: "1" });
  const { pager, slice } = paging(state.page, change);
  const sweeps = api.useQuery(
    "get",
    "/api/sweeps",
    { params: { query: { ...slice, created_by: state.by || undefined } } },
    {
      placeholderData: keepPreviousData,
      refetchInterval: ({ state }) =>
        state.data?.items.some(isChanging) ? 2 * LIVE : NOW_AND_THEN,
    },
  );
  return (
    <Page
      title="Sweeps"
      about="Searches over models, settings and seeds, newest first"
      actions={
        <>
          <CreatorFilter value={state.by} onChange={(by) => change({ by })} />
          <Action icon={Plus} to="/sweeps/new">
            New sweep
          </Action>
        </>
      }
    >
      <Paper withBorder p="md">
        <Loaded query={sweeps}>
          {({ items, total }) =>
            total === 0 ? (
              <Empty
                icon={SlidersHorizontal}
                title={state.by ? "No sweep matches" : "No sweeps yet"}
                next={{ to: "/sweeps/new", label: "Start a sweep" }}
              >
                A sweep trains many runs, stops the weak ones early, and finds the best settings.
              </Empty>
            ) : (
              <Stack gap="sm">
                <DataTable
                  label="Sweeps"
                  leading={["sweep", "status", "Best valid MRR"]}
                  columns={COLUMNS}
                  rows={items}
                  rowKey={(sweep) => sweep.id}
                  minWidth={960}
                />
                <Pager {...pager} total={total} />
              </Stack>
            )
          }
        </Loaded>
      </Paper>
    </Page>
  );
}
