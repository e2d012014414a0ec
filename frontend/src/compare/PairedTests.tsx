import { Badge } from "@mantine/core";
import type { Schemas } from "../api/client";
import { count, signed } from "../format";
import { type Column, DataTable, numberColumn } from "../ui/DataTable";

type Challenger = Schemas["Challenger"];

export const gainColor = (gain: number) => (gain > 0 ? "teal" : "red");

function Verdict({ test }: Pick<Challenger, "test">) {
  if (!test.significant) return <Badge color="gray">Within noise</Badge>;
  return (
    <Badge color={gainColor(test.difference)}>{test.difference > 0 ? "Better" : "Worse"}</Badge>
  );
}

export interface ChallengerProps {
  challengers: Challenger[];
  name: (run: number) => string;
}

export function PairedTests({ challengers, name }: ChallengerProps) {
  const columns: Column<Challenger>[] = [
    { key: "run", label: "Run", cell: ({ run }) => <span className="nowrap">{name(run)}</span> },
    { key: "verdict", label: "Verdict", cell: ({ test }) => <Verdict test={test} /> },
    numberColumn("MRR", ({ mrr }) => mrr.toFixed(4)),
    numberColumn("Difference", ({ test }) => signed(test.difference)),
    numberColumn("95% interval", ({ test }) => `${signed(test.low)} to ${signed(test.high)}`),
    numberColumn("p", ({ test }) => (test.p_value < 0.001 ? "< 0.001" : test.p_value.toFixed(3))),
    numberColumn("Triples better / same / worse", ({ test }) =>
      [test.wins, test.ties, test.losses].map(count).join(" / "),
    ),
  ];
  return (
    <DataTable
      label="Paired tests"
      columns={columns}
      rows={challengers}
      rowKey={(row) => row.run}
    />
  );
}
