import { Group, Paper, Stack } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { History } from "lucide-react";
import { api, NOW_AND_THEN, type Schemas } from "../api/client";
import { useDatasets } from "../datasets/dataset";
import { moment } from "../format";
import { labelled } from "../ui/Choice";
import { type Column, DataTable } from "../ui/DataTable";
import { Filter } from "../ui/Filter";
import { Page } from "../ui/Page";
import { Pager, paging } from "../ui/paging";
import { Empty, Loaded } from "../ui/states";
import { Aside, TextLink } from "../ui/text";
import { useUrlState } from "../ui/useUrlState";
import { Creator, CreatorFilter } from "./creators";

const KINDS = {
  run: "Runs",
  sweep: "Sweeps",
  version: "Versions",
  facts: "Facts",
  alias: "Aliases",
  retraining: "Retraining",
  token: "Tokens",
  webhook: "Webhooks",
};

const COLUMNS: Column<Schemas["Activity"]>[] = [
  {
    key: "when",
    label: "When",
    width: 190,
    cell: ({ at }) => <Aside className="nowrap">{moment(at)}</Aside>,
  },
  { key: "who", label: "Who", width: 140, cell: (line) => <Creator name={line.created_by} /> },
  {
    key: "what",
    label: "What",
    cell: ({ summary }) => (
      <div className="name" style={{ minWidth: 240 }}>
        {summary}
      </div>
    ),
  },
  {
    key: "subject",
    label: "About",
    cell: ({ run_id, sweep_id, action }) =>
      !action.endsWith(".deleted") &&
      (run_id || sweep_id) && (
        <TextLink to={run_id ? `/runs/${run_id}` : `/sweeps/${sweep_id}`} className="nowrap">
          {run_id ? `Run ${run_id}` : `Sweep ${sweep_id}`}
        </TextLink>
      ),
  },
];

export function ActivityPage() {
  const [state, change] = useUrlState({ by: "", action: "", dataset: "", page: "1" });
  const { pager, slice } = paging(state.page, change);
  const names = useDatasets().data?.items.map(({ name }) => name) ?? [];
  const query = {
    ...slice,
    created_by: state.by || undefined,
    action: state.action || undefined,
    dataset: state.dataset || undefined,
  };
  const lines = api.useQuery(
    "get",
    "/api/activity",
    { params: { query } },
    { placeholderData: keepPreviousData, refetchInterval: NOW_AND_THEN },
  );
  return (
    <Page title="Activity" about="Who changed or deleted what, newest first">
      <Paper withBorder p="md">
        <Stack gap="sm">
          <Group gap="xs">
            <Filter
              label="Kind"
              placeholder="Everything"
              options={labelled(KINDS)}
              value={state.action}
              onChange={(action) => change({ action })}
            />
            <Filter
              label="Dataset"
              placeholder="All datasets"
              options={[...new Set([...names, state.dataset])].filter(Boolean)}
              value={state.dataset}
              onChange={(dataset) => change({ dataset })}
            />
            <CreatorFilter value={state.by} onChange={(by) => change({ by })} />
          </Group>
          <Loaded query={lines}>
            {({ items, total }) =>
              total === 0 ? (
                <Empty icon={History} title="Nothing of the kind has happened">
                  Every change is listed here, with the name of the token that made it.
                </Empty>
              ) : (
                <>
                  <DataTable
                    label="Activity"
                    leading={["what"]}
                    columns={COLUMNS}
                    rows={items}
                    rowKey={({ id }) => id}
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
