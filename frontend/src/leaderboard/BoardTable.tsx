import { Anchor, Badge, Group, Text, Tooltip, useMatches } from "@mantine/core";
import { StickyNote } from "lucide-react";
import { Link } from "react-router";
import type { Schemas } from "../api/client";
import { MOST_COMPARED } from "../compare/selection";
import { duration, METRICS, share, size } from "../format";
import { type Column, DataTable } from "../ui/DataTable";
import { ModelName } from "../ui/ModelName";
import { ChampionBadge, Tags } from "../ui/Tags";
import type { UrlChange } from "../ui/useUrlState";
import type { BoardState } from "./state";

type Entry = Schemas["Entry"] & { position: number };
type Reference = Schemas["Reference"];
type Row = Entry | Reference;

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
      cell: (row) => <Aside>{row.position}</Aside>,
    }),
    {
      key: "model",
      label: "Model",
      cell: (row) =>
        isRun(row) ? (
          <Model entry={row} />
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
          <Source reference={row} />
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
          {group?.valid_mrr != null && (
            <Aside>
              <br />± {share(group.valid_mrr)}
            </Aside>
          )}
        </>
      ),
    }),
    ...METRICS.flatMap((metric): Column<Row>[] => {
      const { key, label, format } = metric;
      const column: Column<Row> = {
        key,
        label: key === "mrr" ? "Test MRR" : label,
        numeric: true,
        firstOrder: key === "mr" ? "asc" : "desc",
        cell: (row) => (
          <>
            {format(isRun(row) ? row.test?.[key] : row[key])}
            {isRun(row) && row.group?.test && (
              <Aside>
                <br />± {format(row.group.test[key])}
              </Aside>
            )}
          </>
        ),
      };
      return key === "mrr" && board.items.some((entry) => entry.interval)
        ? [column, INTERVAL]
        : [column];
    }),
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
        <Text size="xs" c="dimmed" truncate maw={130} title={device_name}>
          {device_name}
        </Text>
      ),
    }),
  ];
  // On a phone the figures come before the run's badges, which would push them out of sight.
  if (useMatches({ base: true, sm: false })) columns.splice(5, 0, ...columns.splice(3, 1));
  return (
    <DataTable
      label="Leaderboard"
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

const INTERVAL = runsOnly({
  key: "interval",
  label: "95% interval",
  numeric: true,
  cell: ({ interval }) =>
    interval && (
      <Aside>
        {share(interval.low)}–{share(interval.high)}
      </Aside>
    ),
});

function Aside({ children }: { children: React.ReactNode }) {
  return (
    <Text span size="xs" c="dimmed">
      {children}
    </Text>
  );
}

function Model({ entry: { model, recipe, dim } }: { entry: Entry }) {
  return (
    <Group gap={6} wrap="nowrap" align="baseline" className="nowrap" fw={500}>
      <ModelName model={model} />
      <Aside>
        {[recipe !== "default" && recipe, dim && `dim ${dim}`].filter(Boolean).join(", ")}
      </Aside>
    </Group>
  );
}

function RunCell({ entry, onTag }: { entry: Entry; onTag: (tag: string) => void }) {
  const { id, group, champion, tags, notes } = entry;
  const to = group
    ? `/compare?runs=${group.runs.slice(0, MOST_COMPARED).join(",")}`
    : `/runs/${id}`;
  return (
    <Group gap={6}>
      <Anchor component={Link} to={to} className="nowrap">
        {group ? `${group.runs.length} seeds` : `Run ${id}`}
      </Anchor>
      {champion && <ChampionBadge />}
      <Tags tags={tags} onPick={onTag} />
      {notes && (
        <Tooltip label={notes.slice(0, 300)} className="name">
          <StickyNote size={14} tabIndex={0} aria-label="Notes" opacity={0.6} />
        </Tooltip>
      )}
    </Group>
  );
}

function Source({ reference }: { reference: Reference }) {
  return (
    <Group gap={6} wrap="nowrap" className="nowrap">
      <Badge color="orange" miw="max-content">
        Published
      </Badge>
      <Anchor href={reference.url} target="_blank" rel="noreferrer" fz="xs">
        {reference.source}
      </Anchor>
    </Group>
  );
}
