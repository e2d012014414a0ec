import { Badge, Button, CloseButton, Group } from "@mantine/core";
import type { Schemas } from "../api/client";
import { seriesColor } from "../charts/palette";
import { duration, METRICS } from "../format";
import { Deviation } from "../leaderboard/cells";
import { Figure } from "../runs/origins";
import { type Run, StatusBadge } from "../runs/status";
import { type Column, DataTable, numberColumn } from "../ui/DataTable";
import { Dot } from "../ui/ModelName";
import { Panel } from "../ui/Page";
import { AliasBadges } from "../ui/Tags";
import { TextLink } from "../ui/text";
import { type HeldOut, SPLIT_NAMES, type View } from "../ui/ViewSwitches";

interface Props {
  runs: Run[];
  groups: Schemas["Comparison"]["groups"];
  name: (run: number) => string;
  view: View & { split: HeldOut };
  setRuns: (ids: number[]) => void;
}

export function RunResults({ runs, groups, name, view, setRuns }: Props) {
  // A reported figure says nothing of sides or of raw ranks.
  const isUsual = view.protocol === "filtered" && view.side === "both";
  const without = (id: number) => runs.map((run) => run.id).filter((other) => other !== id);

  const columns: Column<Run>[] = [
    {
      key: "run",
      label: "Run",
      cell: (run) => (
        <Group gap={0} wrap="nowrap" className="nowrap">
          <Dot color={seriesColor(runs.indexOf(run))} />
          <TextLink mr="xs" to={`/runs/${run.id}`}>
            {name(run.id)}
          </TextLink>
          <Group gap={4} wrap="nowrap" visibleFrom="sm">
            <AliasBadges aliases={run.aliases} />
          </Group>
          {run.status !== "succeeded" && <StatusBadge run={run} />}
        </Group>
      ),
    },
    {
      key: "role",
      label: "",
      cell: (run) =>
        run === runs[0] ? (
          <Badge>Baseline</Badge>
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
    ...METRICS.map(({ key, label, format }) =>
      numberColumn(label, (run: Run) => {
        const group = groups[runs.indexOf(run)];
        return (
          <>
            <Figure
              measured={
                (group?.mean ?? run.metrics?.[view.split]?.[view.protocol]?.[view.side])?.[key]
              }
              reported={isUsual ? run.reported?.[`${view.split}_${key}`] : undefined}
              format={format}
            />
            {group && <Deviation text={format(group.deviation[key])} />}
          </>
        );
      }),
    ),
    numberColumn("Training", (run) => duration(run.training_seconds || null)),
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
  return (
    <Panel
      title={`${SPLIT_NAMES[view.split]} results`}
      about={runs.length === 1 && "Add another run to test it against this one."}
    >
      <DataTable
        label="Compared runs"
        leading={["run", "MRR", "Hits@10"]}
        columns={columns}
        rows={runs}
        rowKey={({ id }) => id}
      />
    </Panel>
  );
}
