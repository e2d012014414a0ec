import { Anchor, Badge, Text } from "@mantine/core";
import type { Schemas } from "../api/client";
import { type Column, DataTable } from "../ui/DataTable";

type Answer = Pick<Schemas["Prediction"], "entity" | "label" | "score"> & { known?: string | null };

interface Props {
  label: string;
  answers: Answer[];
  scoreName: string;
  marksKnown?: boolean;
  onPick: (id: string) => void;
}

export function Answers({ label, answers, scoreName, marksKnown, onPick }: Props) {
  const columns: Column<Answer>[] = [
    {
      key: "rank",
      label: "#",
      width: 24,
      cell: (row) => (
        <Text size="xs" c="dimmed">
          {answers.indexOf(row) + 1}
        </Text>
      ),
    },
    {
      key: "answer",
      label: "Name",
      cell: ({ entity, label }) => (
        <span className="name">
          <Anchor component="button" ta="left" fw={500} mr="xs" onClick={() => onPick(entity)}>
            {label}
          </Anchor>
          {entity !== label && (
            <Text span size="xs" c="dimmed">
              {entity}
            </Text>
          )}
        </span>
      ),
    },
    { key: "known", label: "Fact", width: 100, cell: ({ known }) => <Known split={known} /> },
    {
      key: "score",
      label: scoreName,
      numeric: true,
      width: 56,
      cell: ({ score }) => score.toFixed(3),
    },
  ];
  return (
    <DataTable
      label={label}
      columns={columns.filter(({ key }) => marksKnown || key !== "known")}
      rows={answers}
      rowKey={(row) => row.entity}
    />
  );
}

function Known({ split }: { split: Answer["known"] }) {
  return (
    <Badge color={split ? (split === "train" ? "gray" : "teal") : undefined} miw="max-content">
      {split ? `Known: ${split}` : "New"}
    </Badge>
  );
}
