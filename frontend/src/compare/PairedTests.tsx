import { Badge, Box, Select, Text } from "@mantine/core";
import { useState } from "react";
import type { Schemas } from "../api/client";
import { count, share, signed } from "../format";
import { type Column, DataTable } from "../ui/DataTable";
import { Panel } from "../ui/Page";
import { RelationTable } from "../ui/RelationTable";

type Challenger = Schemas["Challenger"];

const gainColor = (gain: number) => (gain > 0 ? "teal" : "red");

function Verdict({ test }: Pick<Challenger, "test">) {
  if (!test.significant)
    return (
      <Badge color="gray" miw="max-content">
        Within noise
      </Badge>
    );
  return (
    <Badge color={gainColor(test.difference)} miw="max-content">
      {test.difference > 0 ? "Better" : "Worse"}
    </Badge>
  );
}

interface Props {
  challengers: Challenger[];
  name: (run: number) => string;
}

export function PairedTests({ challengers, name }: Props) {
  const number = (label: string, cell: (row: Challenger) => string): Column<Challenger> => ({
    key: label,
    label,
    cell,
    numeric: true,
  });
  const columns: Column<Challenger>[] = [
    { key: "run", label: "Run", cell: ({ run }) => <span className="nowrap">{name(run)}</span> },
    { key: "verdict", label: "Verdict", cell: ({ test }) => <Verdict test={test} /> },
    number("MRR", ({ mrr }) => mrr.toFixed(4)),
    number("Difference", ({ test }) => signed(test.difference)),
    number("95% interval", ({ test }) => `${signed(test.low)} to ${signed(test.high)}`),
    number("p", ({ test }) => (test.p_value < 0.001 ? "< 0.001" : test.p_value.toFixed(3))),
    number("Triples better / same / worse", ({ test }) =>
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

export function RelationGains({ challengers, name }: Props) {
  const [wanted, setWanted] = useState<string | null>(null);
  const challenger = challengers.find(({ run }) => String(run) === wanted) ?? challengers[0];
  if (!challenger) return null;
  const largest = Math.max(...challenger.relations.map((row) => Math.abs(row.contribution)), 1e-9);
  return (
    <Panel
      title="Gains and losses by relation"
      about={`${name(challenger.run)} against the baseline, largest effects first. The contributions add up to the whole difference in MRR.`}
      actions={
        challengers.length > 1 && (
          <Select
            size="xs"
            aria-label="Run to break down"
            allowDeselect={false}
            data={challengers.map(({ run }) => ({ value: String(run), label: name(run) }))}
            value={String(challenger.run)}
            onChange={setWanted}
          />
        )
      }
    >
      <RelationTable
        label="Gains and losses by relation"
        rows={challenger.relations}
        sort="contribution"
        numbers={[
          { key: "triples", label: "Triples", value: (row) => row.triples },
          {
            key: "baseline",
            label: "Baseline",
            value: (row) => row.baseline_mrr,
            cell: (row) => share(row.baseline_mrr),
          },
          { key: "mrr", label: "This run", value: (row) => row.mrr, cell: (row) => share(row.mrr) },
          {
            key: "gain",
            label: "Difference",
            value: (row) => row.mrr - row.baseline_mrr,
            cell: (row) => signed(row.mrr - row.baseline_mrr),
          },
          {
            key: "contribution",
            label: "Contribution",
            value: (row) => Math.abs(row.contribution),
            cell: (row) => <Gain gain={row.contribution} largest={largest} />,
          },
        ]}
      />
    </Panel>
  );
}

/** A figure with a bar that grows right for a gain and left for a loss. */
function Gain({ gain, largest }: { gain: number; largest: number }) {
  const width = (40 * Math.abs(gain)) / largest;
  return (
    <>
      <Box display="inline-block" w={80} mr="xs" ta="left">
        <Box h={9} w={width} ml={gain < 0 ? 40 - width : 40} bg={`${gainColor(gain)}.5`} bdrs={2} />
      </Box>
      <Text span inherit>
        {signed(gain)}
      </Text>
    </>
  );
}
