import { Anchor, Badge, Button } from "@mantine/core";
import { useState } from "react";
import type { Schemas } from "../api/client";
import { Paths } from "../evidence/Paths";
import { percent, plural } from "../format";
import { type Column, DataTable } from "../ui/DataTable";
import { Aside } from "../ui/text";

type Answer = Schemas["Prediction"];

interface Props {
  label: string;
  answers: Answer[];
  scoreName: string;
  marksKnown?: boolean;
  onPick: (id: string) => void;
}

export function Answers({ label, answers, scoreName, marksKnown, onPick }: Props) {
  const [toggled, setToggled] = useState<string[]>([]);
  // The best new answer starts with its paths showing.
  const featured = answers.find(({ known, paths }) => !known && paths?.length);
  const isOpen = (answer: Answer) => (answer === featured) !== toggled.includes(answer.entity);
  const toggle = ({ entity }: Answer) =>
    setToggled(
      toggled.includes(entity) ? toggled.filter((other) => other !== entity) : [...toggled, entity],
    );
  const shown: Record<string, boolean | undefined> = {
    known: Boolean(marksKnown),
    paths: answers.some(({ paths }) => paths?.length),
    confidence: answers.some(({ confidence }) => confidence != null),
  };
  const columns: Column<Answer>[] = [
    {
      key: "rank",
      label: "#",
      width: 24,
      cell: (row) => <Aside>{answers.indexOf(row) + 1}</Aside>,
    },
    {
      key: "answer",
      label: "Name",
      cell: ({ entity, label }) => (
        <span className="name">
          <Anchor component="button" ta="left" fw={500} mr="xs" onClick={() => onPick(entity)}>
            {label}
          </Anchor>
          {entity !== label && <Aside span>{entity}</Aside>}
        </span>
      ),
    },
    { key: "known", label: "Fact", width: 100, cell: ({ known }) => <Known split={known} /> },
    {
      key: "paths",
      label: "Evidence",
      width: 90,
      cell: (answer) =>
        answer.paths?.length ? (
          <Button
            size="compact-xs"
            variant={isOpen(answer) ? "light" : "subtle"}
            aria-expanded={isOpen(answer)}
            onClick={() => toggle(answer)}
          >
            {plural(answer.paths.length, "path")}
          </Button>
        ) : (
          <Aside title={answer.note ?? undefined}>No path</Aside>
        ),
    },
    {
      key: "confidence",
      label: "Confidence",
      numeric: true,
      width: 80,
      cell: ({ confidence }) => confidence != null && percent(confidence),
    },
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
      leading={["rank", "answer", "known", "confidence"]}
      columns={columns.filter(({ key }) => shown[key] ?? true)}
      minWidth={shown.paths ? 520 : 0}
      below={(answer) => isOpen(answer) && <Paths paths={answer.paths ?? []} />}
      rows={answers}
      rowKey={(row) => row.entity}
    />
  );
}

function Known({ split }: { split: Answer["known"] }) {
  return (
    <Badge color={split ? (split === "train" ? "gray" : "teal") : undefined}>
      {split ? `Known: ${split}` : "New"}
    </Badge>
  );
}
