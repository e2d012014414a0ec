import { ActionIcon, Button } from "@mantine/core";
import { CornerDownRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Schemas } from "../api/client";
import { Known } from "../entity/Fact";
import { EntityLink, type Triple, WhyLink } from "../entity/links";
import { Paths } from "../evidence/Paths";
import { percent, plural } from "../format";
import { type Column, DataTable } from "../ui/DataTable";
import { Aside } from "../ui/text";
import { Types } from "./types";

type Answer = Schemas["Prediction"];

interface Props {
  label: string;
  answers: Answer[];
  scoreName: string;
  /** The splits that the run answers from. With them, each answer is marked as known or new. */
  answersFrom?: Answer["known"][];
  onlyKnown?: boolean;
  /** The question, which an answer makes a whole fact. */
  asked?: Triple & { find: keyof Triple };
  /** What can be done about an answer. */
  actions?: (answer: Answer) => ReactNode;
  /** Go on from an answer. */
  onPick?: (id: string) => void;
}

export function Answers(props: Props) {
  const { label, answers, scoreName, answersFrom, onlyKnown, asked, actions, onPick } = props;
  const [toggled, setToggled] = useState<string[]>([]);
  // The best new answer starts with its paths showing.
  const featured = answers.find(({ known, paths }) => !known && paths?.length);
  const isOpen = (answer: Answer) => (answer === featured) !== toggled.includes(answer.entity);
  const toggle = ({ entity }: Answer) =>
    setToggled(
      toggled.includes(entity) ? toggled.filter((other) => other !== entity) : [...toggled, entity],
    );
  const rows = answers.filter(({ known }) => known || !onlyKnown);
  if (rows.length === 0) return null;
  const shown: Record<string, boolean | undefined> = {
    known: Boolean(answersFrom),
    why: Boolean(asked),
    review: Boolean(actions),
    pick: Boolean(onPick),
    paths: rows.some(({ paths }) => paths?.length),
    confidence: rows.some(({ confidence }) => confidence != null),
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
      cell: ({ entity, label, types }) => (
        <span className="name">
          {asked?.find === "relation" ? (
            <>{label} </>
          ) : (
            <EntityLink id={entity} label={label} fw={500} mr="xs" />
          )}
          <Types types={types} />
          {entity !== label && <Aside span>{entity}</Aside>}
        </span>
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
      key: "known",
      label: "Fact",
      width: 100,
      cell: ({ known }) => <Known split={known} heldOut={!answersFrom?.includes(known)} />,
    },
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
      key: "score",
      label: scoreName,
      numeric: true,
      width: 56,
      cell: ({ score }) => score.toFixed(3),
    },
    {
      key: "why",
      label: "Explain",
      width: 50,
      cell: ({ entity }) =>
        asked && (
          <WhyLink
            fact={{ ...asked, [asked.find]: entity }}
            side={asked.find === "head" ? "head" : undefined}
          />
        ),
    },
    { key: "review", label: "Review", width: 56, cell: (answer) => actions?.(answer) },
    {
      key: "pick",
      label: "Go on",
      width: 44,
      cell: ({ entity, label }) => (
        <ActionIcon
          size="sm"
          variant="subtle"
          display="flex"
          aria-label={`Go on from ${label}`}
          onClick={() => onPick?.(entity)}
        >
          <CornerDownRight size={14} />
        </ActionIcon>
      ),
    },
  ];
  return (
    <DataTable
      label={label}
      leading={["rank", "answer", "confidence", "known"]}
      columns={columns.filter(({ key }) => shown[key] ?? true)}
      minWidth={shown.paths ? 520 : 0}
      below={(answer) => isOpen(answer) && <Paths paths={answer.paths ?? []} />}
      rows={rows}
      rowKey={(row) => row.entity}
    />
  );
}
