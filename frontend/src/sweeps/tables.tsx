import { Group } from "@mantine/core";
import type { Schemas } from "../api/client";
import { useComparisonPicker } from "../compare/useComparisonPicker";
import { useAliasesOfRuns } from "../datasets/aliases";
import { count, duration, METRICS, plural, setting, share } from "../format";
import { StatusBadge } from "../runs/status";
import { type Column, DataTable, numberColumn, type Sorting } from "../ui/DataTable";
import { ModelName } from "../ui/ModelName";
import { Panel } from "../ui/Page";
import { Pager, paging } from "../ui/paging";
import { Loaded } from "../ui/states";
import { AliasBadges } from "../ui/Tags";
import { Aside, TextLink } from "../ui/text";
import { useUrlState } from "../ui/useUrlState";
import { bySetting } from "./spaceText";
import { type Sweep, seedCount, type Trial, withDeviation } from "./status";
import { useSweepList } from "./useSweepList";

const MOST_CONFIGURATIONS = 10;

function choiceColumns({ spaces }: Sweep): Column<Pick<Trial, "model" | "params">>[] {
  return [
    { key: "model", label: "Model", cell: ({ model }) => <ModelName model={model} /> },
    ...[...bySetting(spaces).keys()].map((name) => ({
      key: `setting ${name}`,
      label: name,
      numeric: true,
      cell: ({ params }: Pick<Trial, "params">) => setting(params[name]),
    })),
  ];
}

export function Trials({ sweep, trials }: { sweep: Sweep; trials: Trial[] }) {
  const [{ page, ...sorting }, change] = useUrlState({
    page: "1",
    sort: "valid_mrr",
    order: "desc" as Sorting["order"],
  });
  const { pager, slice } = paging(page, change);
  const aliasesOf = useAliasesOfRuns(sweep.dataset);
  const picker = useComparisonPicker();
  const figure = (trial: Trial) => Number(trial[sorting.sort as keyof Trial] ?? -1);
  const sign = sorting.order === "asc" ? 1 : -1;
  const sorted = trials.toSorted((a, b) => sign * (figure(a) - figure(b)));
  const sortable = (key: keyof Trial, label: string, format: (value: number) => string) => ({
    key,
    label,
    numeric: true,
    firstOrder: "desc" as const,
    cell: (trial: Trial) => format(trial[key] as number),
  });
  const columns: Column<Trial>[] = [
    picker.column,
    {
      key: "number",
      label: "Trial",
      firstOrder: "asc",
      cell: ({ id, number }) => (
        <Group gap={6}>
          <TextLink to={`/runs/${id}`} className="nowrap">
            Trial {number}
          </TextLink>
          <AliasBadges aliases={aliasesOf([id])} />
        </Group>
      ),
    },
    { key: "status", label: "Status", cell: (trial) => <StatusBadge run={trial} /> },
    ...choiceColumns(sweep),
    ...(sweep.plan.seeds ? [sortable("seed", "Seed", String)] : []),
    sortable("epoch", "Epochs", count),
    sortable("training_seconds", "Training", duration),
    sortable("valid_mrr", "Valid MRR", share),
  ];
  return (
    <Panel title="Trials" actions={picker.button}>
      <DataTable
        label="Trials"
        leading={["number", "valid_mrr", "status"]}
        columns={columns}
        rows={sorted.slice(slice.offset, slice.offset + slice.limit)}
        rowKey={({ id }) => id}
        minWidth={90 * columns.length}
        sorting={sorting}
        onSort={change}
      />
      <Pager {...pager} total={trials.length} />
    </Panel>
  );
}

export function Configurations({ sweep }: { sweep: Sweep }) {
  const columns: Column<Schemas["Configuration"]>[] = [
    ...choiceColumns(sweep),
    numberColumn("Seeds", (row) => (
      <>
        {seedCount(row)}
        {row.deleted_runs > 0 && <Aside>{plural(row.deleted_runs, "run")} deleted</Aside>}
      </>
    )),
    numberColumn("Valid MRR", (row) => withDeviation(row.valid_mrr, row.valid_mrr_deviation)),
    ...METRICS.map(({ key, label, format }) =>
      numberColumn(`Test ${label}`, ({ test, test_deviation }: Schemas["Configuration"]) =>
        withDeviation(test?.[key], test_deviation?.[key], format),
      ),
    ),
  ];
  return (
    <Panel
      title="Over seeds"
      about={`Mean ± sample standard deviation, of up to ${MOST_CONFIGURATIONS} best configurations`}
    >
      <Loaded query={useSweepList(sweep, "configurations")} height={80}>
        {({ items }) => (
          <DataTable
            label="Configurations"
            leading={["model", "Valid MRR"]}
            columns={columns}
            rows={items.slice(0, MOST_CONFIGURATIONS)}
            rowKey={({ runs }) => Math.min(...runs)}
            minWidth={110 * columns.length}
          />
        )}
      </Loaded>
    </Panel>
  );
}
