import { Stack } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { api, type Schemas } from "../api/client";
import { useStatistics } from "../datasets/dataset";
import { METRICS, plural } from "../format";
import { type Column, DataTable } from "../ui/DataTable";
import { Panel } from "../ui/Page";
import { asColumn, type NumberColumn, RelationTable } from "../ui/RelationTable";
import { Loaded } from "../ui/states";
import { Aside } from "../ui/text";
import { useUrlState } from "../ui/useUrlState";
import {
  DEFAULT_VIEW,
  type HeldOut,
  NARROWED,
  protocolsOf,
  SplitSwitch,
  ViewSwitches,
} from "../ui/ViewSwitches";

interface Result {
  kind: string;
  triples: number;
  scores: Schemas["Figures"];
}

const NUMBERS: NumberColumn<Result>[] = [
  { key: "triples", label: "Triples", value: (row) => row.triples },
  ...METRICS.map(({ key, label, format }) => ({
    key,
    label,
    value: (row: Result) => row.scores[key],
    cell: (row: Result) => format(row.scores[key]),
  })),
];

const KIND_MEANINGS: Record<string, string> = {
  "1-1": "one head, one tail",
  "1-N": "one head, many tails",
  "N-1": "many heads, one tail",
  "N-N": "many heads, many tails",
};

const KIND_COLUMNS: Column<Result>[] = [
  {
    key: "kind",
    label: "Kind of relation",
    cell: ({ kind }) => (
      <span className="nowrap">
        {kind}{" "}
        <Aside span ml={4}>
          {KIND_MEANINGS[kind]}
        </Aside>
      </span>
    ),
  },
  ...NUMBERS.map(asColumn),
];

export function Breakdown({ run }: { run: Schemas["Run"] }) {
  const { valid, test } = run.metrics ?? {};
  const [view, change] = useUrlState({
    ...DEFAULT_VIEW,
    split: (test ? "test" : "valid") as HeldOut,
  });
  const results = api.useQuery(
    "get",
    "/api/runs/{id}/results/{split}",
    { params: { path: { id: run.id, split: view.split } } },
    { placeholderData: keepPreviousData },
  );
  const labels = new Map(
    useStatistics(run.dataset_id).data?.relations.map((row) => [row.relation, row.label]),
  );
  const overall = run.metrics?.[view.split];
  const protocol = overall?.[view.protocol] ? view.protocol : "filtered";
  const inView = <Row extends { metrics: Schemas["Metrics"] }>(row: Row) => ({
    ...row,
    scores: (row.metrics[protocol] ?? row.metrics.filtered)[view.side],
  });
  const unseen = results.data?.unseen;
  return (
    <Panel
      title="Results"
      about={[
        NARROWED[protocol],
        unseen && `These include ${plural(unseen, "triple")} with an entity that train lacks.`,
      ]
        .filter(Boolean)
        .join(" ")}
      actions={
        <>
          {valid && test && <SplitSwitch view={view} onChange={change} />}
          <ViewSwitches
            view={{ ...view, protocol }}
            onChange={change}
            offered={protocolsOf(overall)}
          />
        </>
      }
    >
      <Loaded query={results}>
        {({ triples, per_kind, per_relation }) => (
          <Stack gap="lg">
            <DataTable<Result>
              label="Results by kind of relation"
              columns={KIND_COLUMNS}
              rows={[
                ...(overall ? [{ kind: "All", triples, metrics: overall }] : []),
                ...per_kind,
              ].map(inView)}
              rowKey={(row) => row.kind}
              rowClass={(row) => (row.kind === "All" ? "total" : undefined)}
            />
            <RelationTable
              label="Results by relation"
              rows={per_relation.map((row) => ({
                ...inView(row),
                label: labels.get(row.relation) ?? row.relation,
              }))}
              numbers={NUMBERS}
              sort="triples"
            />
          </Stack>
        )}
      </Loaded>
    </Panel>
  );
}
