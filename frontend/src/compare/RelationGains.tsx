import { Box, Select, Text } from "@mantine/core";
import { useState } from "react";
import { share, signed } from "../format";
import { Panel } from "../ui/Page";
import { RelationTable } from "../ui/RelationTable";
import { type ChallengerProps, gainColor } from "./PairedTests";

export function RelationGains({ challengers, name }: ChallengerProps) {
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
