import { Alert, Select, Text } from "@mantine/core";
import { useState } from "react";
import { percent, plural } from "../format";
import { type Column, DataTable, numberColumn } from "../ui/DataTable";
import { Panel } from "../ui/Page";
import { Chain, type Rule, trackRecord } from "./Paths";

export interface Summary {
  notes: string[];
  path_length: number;
  rule_count: number;
  best_rules: { relation: string; rules: Rule[] }[];
}

const COLUMNS: Column<Rule>[] = [
  {
    key: "path",
    label: "Path",
    cell: ({ body, inverse }) => {
      const between = body.slice(1).map(() => "…");
      return (
        <Chain
          nodes={inverse ? ["tail", ...between, "head"] : ["head", ...between, "tail"]}
          edges={body}
        />
      );
    },
  },
  numberColumn("Right in train", trackRecord),
  numberColumn("Confidence", ({ confidence }) => percent(confidence)),
];

export function Rules({
  summary: { notes, path_length, rule_count, best_rules },
}: {
  summary: Summary;
}) {
  const [wanted, setWanted] = useState<string | null>(null);
  const shown = best_rules.find(({ relation }) => relation === wanted) ?? best_rules[0];
  return (
    <Panel
      title="Best rules"
      about={`Paths that suggest a fact of the chosen relation. Train gave ${plural(rule_count, "rule")}, of up to ${plural(path_length, "step")}.`}
    >
      {notes.length > 0 && <Alert role="note">{notes.join(" ")}</Alert>}
      {shown ? (
        <>
          <Select
            aria-label="Relation"
            searchable
            maw={720}
            limit={100}
            data={best_rules.map(({ relation }) => relation)}
            value={shown.relation}
            onChange={setWanted}
          />
          <DataTable
            label="Best rules"
            columns={COLUMNS}
            rows={shown.rules}
            rowKey={({ body, inverse }) => JSON.stringify([body, inverse])}
            minWidth={520}
          />
        </>
      ) : (
        <Text c="dimmed">No path in this graph predicts a relation.</Text>
      )}
    </Panel>
  );
}
