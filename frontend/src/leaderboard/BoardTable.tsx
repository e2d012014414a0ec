import { Text } from "@mantine/core";
import type { Schemas } from "../api/client";
import { CLASSIFICATION, duration, METRICS, share, size } from "../format";
import { type Column, DataTable } from "../ui/DataTable";
import { Aside } from "../ui/text";
import type { UrlChange } from "../ui/useUrlState";
import { Deviation, ModelCell, RunCell, SourceCell } from "./cells";
import type { BoardState } from "./state";

type Entry = Schemas["Entry"] & { position: number };
type Row = Entry | Schemas["Reference"];

const isRun = (row: Row): row is Entry => "id" in row;

interface Props {
  board: Schemas["Leaderboard"];
  offset: number;
  state: BoardState;
  change: UrlChange<BoardState>;
  pick: Column<{ id: number }>;
}

export function BoardTable({ board, offset, state, change, pick }: Props) {
  const rows: Row[] = [
    ...board.items.map((entry, index) => ({ ...entry, position: offset + index + 1 })),
    ...(board.benchmark?.references ?? []),
  ];
  const columns: Column<Row>[] = [
    runsOnly(pick),
    runsOnly({
      key: "position",
      label: "#",
      width: 32,
      cell: (row) => <Aside span>{row.position}</Aside>,
    }),
    {
      key: "model",
      label: "Model",
      cell: (row) =>
        isRun(row) ? (
          <ModelCell entry={row} />
        ) : (
          <Text span inherit pl={16}>
            {row.model}
          </Text>
        ),
    },
    {
      key: "run",
      label: "Run",
      cell: (row) =>
        isRun(row) ? (
          <RunCell entry={row} onTag={(tag) => change({ tag })} />
        ) : (
          <SourceCell reference={row} />
        ),
    },
    runsOnly({
      key: "valid_mrr",
      label: "Valid MRR",
      numeric: true,
      firstOrder: "desc",
      cell: ({ valid_mrr, group }) => (
        <>
          <Text span inherit fw={600}>
            {share(valid_mrr)}
          </Text>
          {group?.valid_mrr != null && <Deviation text={share(group.valid_mrr)} />}
        </>
      ),
    }),
    ...METRICS.flatMap(({ key, label, format }): Column<Row>[] => {
      const column: Column<Row> = {
        key,
        label: key === "mrr" ? "Test MRR" : label,
        numeric: true,
        firstOrder: key === "mr" ? "asc" : "desc",
        cell: (row) => (
          <>
            {format(isRun(row) ? row.test?.[key] : row[key])}
            {isRun(row) && row.group?.test && <Deviation text={format(row.group.test[key])} />}
          </>
        ),
      };
      return key === "mrr" && board.items.some((entry) => entry.interval)
        ? [column, INTERVAL]
        : [column];
    }),
    ...(board.items.some((entry) => entry.classification) ? CLASSIFICATION_COLUMNS : []),
    runsOnly({
      key: "parameter_count",
      label: "Size",
      numeric: true,
      firstOrder: "asc",
      cell: (row) => size(row.parameter_count),
    }),
    runsOnly({
      key: "training_seconds",
      label: "Training",
      numeric: true,
      firstOrder: "asc",
      cell: (row) => duration(row.training_seconds),
    }),
    runsOnly({
      key: "device",
      label: "Device",
      cell: ({ device_name }) => (
        <Aside truncate maw={130} title={device_name}>
          {device_name}
        </Aside>
      ),
    }),
  ];
  return (
    <DataTable
      label="Leaderboard"
      leading={["run", "valid_mrr", "mrr", "model"]}
      columns={columns}
      rows={rows}
      rowKey={(row) => (isRun(row) ? row.id : row.model + row.source)}
      rowClass={(row) => (isRun(row) ? undefined : "reference")}
      sorting={state}
      onSort={change}
    />
  );
}

function runsOnly(column: Column<Entry>): Column<Row> {
  return { ...column, cell: (row) => isRun(row) && column.cell(row) };
}

const CLASSIFICATION_COLUMNS = CLASSIFICATION.map(({ key, label }) =>
  runsOnly({
    key,
    label,
    numeric: true,
    firstOrder: "desc",
    cell: ({ classification, group }) => (
      <>
        {share(classification?.[key])}
        {group?.classification && <Deviation text={share(group.classification[key])} />}
      </>
    ),
  }),
);

const INTERVAL = runsOnly({
  key: "interval",
  label: "95% interval",
  numeric: true,
  cell: ({ interval }) =>
    interval && (
      <Aside span>
        {share(interval.low)}–{share(interval.high)}
      </Aside>
    ),
});
