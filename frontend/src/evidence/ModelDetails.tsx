import { Alert, Anchor, Select, Text } from "@mantine/core";
import { useState } from "react";
import { Link } from "react-router";
import { api } from "../api/client";
import { percent, plural, share } from "../format";
import type { Run } from "../runs/status";
import { type Column, DataTable } from "../ui/DataTable";
import { ModelName } from "../ui/ModelName";
import { Panel } from "../ui/Page";
import { Chain, type Rule, record } from "./Paths";

interface Summary {
  notes: string[];
  path_length: number;
  rule_count: number;
  best_rules: { relation: string; rules: Rule[] }[];
}

/** Each model reports its own JSON, which OpenAPI does not describe. */
interface Details {
  summary?: Summary;
  weights?: number[];
  members?: { model: string }[];
}

export function ModelDetails({ run }: { run: Run }) {
  const query = api.useQuery(
    "get",
    "/api/runs/{id}/details",
    { params: { path: { id: run.id } } },
    { staleTime: "static" },
  );
  const { summary, weights, members } = (query.data ?? {}) as Details;
  if (summary) return <Rules summary={summary} />;
  if (!weights || !members) return null;
  const ids = run.config.members as number[];
  const rows = members.map(({ model }, index) => ({
    model,
    id: ids[index] ?? 0,
    weight: weights[index],
  }));
  return (
    <Panel title="Members" about="The ensemble's score is the weighted sum of theirs.">
      <DataTable
        label="Members"
        rows={rows}
        rowKey={({ id }) => id}
        columns={[
          {
            key: "run",
            label: "Run",
            cell: ({ id }) => (
              <Anchor component={Link} to={`/runs/${id}`}>
                Run {id}
              </Anchor>
            ),
          },
          { key: "model", label: "Model", cell: ({ model }) => <ModelName model={model} /> },
          { key: "weight", label: "Weight", numeric: true, cell: ({ weight }) => share(weight) },
        ]}
      />
    </Panel>
  );
}

const RULE_COLUMNS: Column<Rule>[] = [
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
  { key: "record", label: "Right in train", numeric: true, cell: record },
  {
    key: "confidence",
    label: "Confidence",
    numeric: true,
    cell: ({ confidence }) => percent(confidence),
  },
];

function Rules({ summary: { notes, path_length, rule_count, best_rules } }: { summary: Summary }) {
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
            allowDeselect={false}
            maw={720}
            limit={100}
            data={best_rules.map(({ relation }) => relation)}
            value={shown.relation}
            onChange={setWanted}
          />
          <DataTable
            label="Best rules"
            columns={RULE_COLUMNS}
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
